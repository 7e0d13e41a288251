import { directoryOf, isWithin, joinPath, MAIN, newPath, type Position } from "../../contract/path.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Store } from "../../store/store.js";

/** Who is calling: an agent, a run, or someone at the root. */
export interface Caller extends Position {
  node: NodeRow | null;
  agent: AgentRow | null;
  /** How messages name it. */
  address: string;
}

const ROOT: Caller = { node: null, agent: null, address: MAIN, scope: "", known: [] };

/** How an input records who gave it. */
export function senderOf({ address, node }: Caller): Pick<InputRow, "sender" | "sender_id"> {
  return { sender: address, sender_id: node?.id ?? null };
}

export function identifyCaller(store: Store, id: string | undefined, warn: (message: string) => void): Caller {
  if (!id) return ROOT;
  const node = store.nodes.find(id);
  if (!node) {
    warn("ORCR_ID names no agent or run in this store, so the call was made from the root, with no parent.");
    return ROOT;
  }
  const parent = store.nodes.parentOf(node);
  return {
    node,
    agent: store.agents.find(id),
    address: node.path,
    // An agent is a file and a run is a directory.
    scope: node.kind === "agent" ? directoryOf(node.path) : node.path,
    known: parent ? [node.path, parent.path] : [node.path],
  };
}

/** Moves a caller into the SDK's scopes that enclose its call, outermost first. */
export function withinScopes(caller: Caller, paths: string[]): Caller {
  if (paths.length === 0) return caller;
  const known = [caller.scope, ...caller.known].filter((path) => path !== "");
  const enter = (outer: string, path: string): string => {
    if (path.startsWith("/")) return path.slice(1);
    // As for any path: `scope(process.env.ORCR_PATH)` means exactly that.
    return known.some((prefix) => isWithin(path, prefix)) ? path : joinPath(outer, path);
  };
  const inner = paths.reduce(enter, caller.scope);
  return { ...caller, scope: inner === "" ? inner : newPath(inner), known };
}
