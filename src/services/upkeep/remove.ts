import { existsSync } from "node:fs";
import type { Agent, Worktree } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import type { Result } from "../../core/apply.js";
import { isLive, pausedRunNeeding, type Retention } from "../../core/requests/remove.js";
import { requireOwnDescendant } from "../../core/rights/rights.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { agentView } from "../../core/views/agents.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import { compactStore } from "../runtime/maintenance.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { inSlices } from "../runtime/slices.js";
import { dropAllOldSnapshots } from "../snapshots/folders.js";
import { processesGone } from "../waits/processes-gone.js";
import { until } from "../waits/until.js";
import { cleanUpWorktrees, whyNeeded } from "../worktrees/cleanup.js";
import { leaveWorktrees } from "../worktrees/use.js";
import { clearTrash } from "./trash.js";

/** How long to wait for an exporter to take the nodes' spans. Only a dead collector makes it that slow. */
const EXPORT_WAIT_MS = 2000;

export type Removal = Pick<Result<"DeletionRequested">, "removed" | "kept">;

/** Deletes the nodes with their turns, events and data. A signal stops it early. */
export async function removeNodes(
  { runtime, signal, warn }: Call,
  ids: string[],
  retention: Retention | null,
): Promise<Removal> {
  const { db, spans } = runtime.store;
  refuseInSandbox(runtime);
  await until(runtime, () => !spans.anyReady(), { waitMs: EXPORT_WAIT_MS, signal });
  db.wipeDeletions();
  const all: Removal = { removed: [], kept: [] };
  let from = 0;
  await inSlices(
    runtime,
    () => ({ type: "DeletionRequested", ids: signal.aborted ? [] : ids, from, retention }),
    ({ removed, kept, next, more }) => {
      all.removed.push(...removed);
      all.kept.push(...kept);
      from = next;
      return more;
    },
  );
  clearTrash(runtime, warn);
  dropAllOldSnapshots(runtime);
  await compactStore(runtime, signal);
  return all;
}

/** The agent's worktree, if it is still there. It then has work in it, and the agent is the only record of where. */
export function worktreeLeftBy(store: StoreReader, id: string): Worktree | null {
  const worktree = store.agents.find(id)?.worktree;
  return worktree && !worktree.removed && existsSync(worktree.path) ? worktree : null;
}

/** Deletes these agents with all below them, or none if any is needed. Gives those that went, as they last were. */
export async function removeAgents(call: Call, roots: AgentRow[], force: boolean): Promise<Agent[]> {
  const { runtime } = call;
  const { store } = runtime;
  for (const root of roots) requireOwnDescendant(store, call.caller, root);
  const trees = roots.flatMap((root) => [root, ...store.nodes.descendantsOf(root.id)]);
  const ids = [...new Set(trees.map(({ id }) => id))];
  await processesGone(runtime, ids);
  for (const node of ids.flatMap((id) => store.nodes.find(id) ?? [])) requireRemovable(call, node);
  const owners = ids.flatMap((id) => findOwner(store, id) ?? []);
  if (force) {
    refuseInSandbox(runtime);
    for (const owner of owners) await requireWorktreeSpare(call, owner, true);
    await cleanUpWorktrees(
      runtime,
      owners.map(({ id }) => id),
      true,
    );
  }
  await leaveWorktrees(runtime, ids);
  for (const owner of owners) if (worktreeLeftBy(store, owner.id)) await requireWorktreeSpare(call, owner, false);
  const agents = ids.flatMap((id) => store.agents.find(id) ?? []).map((agent) => agentView(runtime, agent));
  const removed = new Set((await removeNodes(call, ids, null)).removed.map(({ id }) => id));
  return agents.filter(({ id }) => removed.has(id));
}

function requireRemovable({ runtime: { store } }: Call, node: NodeRow): void {
  const agent = store.agents.find(node.id);
  if (isLive(store, node)) {
    throw refusal(node, "has not ended", `End it first: orcr ${agent ? "agent kill" : "workflow stop"} /${node.path}`);
  }
  const run = pausedRunNeeding(store, node);
  if (run)
    throw refusal(node, `is a step of the paused run ${run.path}`, `To give that up: orcr workflow stop /${run.path}`);
}

/** Before a forced cleanup it refuses one that would stay all the same. After a cleanup it says why this one did. */
async function requireWorktreeSpare({ runtime }: Call, owner: Owner, force: boolean): Promise<void> {
  const need = await whyNeeded(runtime, owner.id, force);
  if (force && need === null) return;
  const { why, hint } = need ?? { why: "could not be removed", hint: "Delete that folder yourself, and try again." };
  throw refusal(owner, `has a worktree, ${owner.worktree.path}, that ${why}`, hint);
}

function refusal({ id, path }: NodeRow, why: string, hint: string): OrcrError {
  return new OrcrError("invalid_state", `${path} ${why}, so nothing was deleted.`, { hint, details: { id } });
}
