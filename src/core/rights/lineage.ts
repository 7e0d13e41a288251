import { OrcrError } from "../../contract/errors.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { ReadContext } from "../transaction/tx.js";
import type { Caller } from "./caller.js";

/** Whether the node is, or is owned by, a run that has stopped and is bringing its agents to rest. */
export function isWindingDown(store: StoreReader, node: NodeRow): boolean {
  const run = node.kind === "run" ? store.runs.get(node.id) : null;
  if (run && run.launch !== null && run.status !== "running") return true;
  const owner = node.detached ? null : store.nodes.parentOf(node);
  return owner !== null && isWindingDown(store, owner);
}

/** Refuses a caller that has ended or is being stopped. Its tools may run on briefly, and must start nothing new. */
export function requireCallerLive({ store }: ReadContext, caller: NodeRow | null): void {
  if (caller === null) return;
  const ended = store.nodes.get(caller.id).ended_at !== null;
  if (!ended && !isWindingDown(store, caller)) return;
  const state = ended ? "has ended" : "is being stopped";
  throw new OrcrError("invalid_state", `The caller, ${caller.path}, ${state}, so it can start nothing.`, {
    hint: "Unset ORCR_ID to call from the root.",
  });
}

/** The node if it is an agent, and else the agent that its run was started by, as it is now. */
export function nearestAgent(store: StoreReader, node: NodeRow | null): AgentRow | null {
  return node && (store.agents.find(node.id) ?? nearestAgent(store, store.nodes.parentOf(node)));
}

/** The run that `main` means to this node. Null where it means the root caller. */
export function runAbove(store: StoreReader, node: NodeRow | null): NodeRow | null {
  return (node && store.nodes.ancestorsOf(node).find(({ kind }) => kind === "run")) ?? null;
}

export function isAboveCaller(store: StoreReader, caller: Caller, id: string): boolean {
  return caller.node !== null && store.nodes.ancestorsOf(caller.node).some((ancestor) => ancestor.id === id);
}
