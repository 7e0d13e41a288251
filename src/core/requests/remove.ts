import { existsSync } from "node:fs";
import type { Worktree } from "../../contract/agent.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Store } from "../../store/store.js";

// What keeps a node from being deleted, whether by `agent rm` or by `prune`.

/** An ended node's processes take a moment to go. */
export function isLive(store: Store, node: NodeRow): boolean {
  if (node.ended_at === null) return true;
  return Boolean(node.kind === "agent" ? store.attempts.openOf(node.id) : store.runs.find(node.id)?.launch);
}

/** Cleanup leaves a worktree only if there is work in it, and the agent is the record of where that is. */
export function worktreeLeftBy(store: Store, node: NodeRow): Worktree | null {
  const worktree = store.agents.find(node.id)?.worktree;
  return worktree && !worktree.removed && existsSync(worktree.path) ? worktree : null;
}

/** The runs that would do a step again without this node: those above it, and those that gave it a turn or mail. */
export function runsNeeding(store: Store, node: NodeRow): NodeRow[] {
  const above = store.nodes.ancestorsOf(node).filter(({ kind }) => kind === "run");
  return [...above, ...store.keys.runsWithStepAt(node.id).map((id) => store.nodes.get(id))];
}
