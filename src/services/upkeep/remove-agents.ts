import type { Agent } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import { isLive, runsNeeding } from "../../core/requests/remove.js";
import { requireOwnDescendant } from "../../core/rights/rights.js";
import { shellWords } from "../../os/shell.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { Call } from "../runtime/call.js";
import { agentView } from "../views/agents.js";
import { processesGone } from "../waits/processes-gone.js";
import { leaveWorktrees } from "../worktrees/use.js";
import { removeNodes, worktreeLeftBy } from "./remove.js";

/** Deletes these agents with all below them, or none if any is needed. Gives those that went, as they last were. */
export async function removeAgents(call: Call, roots: AgentRow[]): Promise<Agent[]> {
  const { runtime } = call;
  const { store } = runtime;
  for (const root of roots) requireOwnDescendant(store, call.caller, root);
  const trees = roots.flatMap((root) => [root, ...store.nodes.descendantsOf(root.id)]);
  const ids = [...new Set(trees.map(({ id }) => id))];
  await processesGone(runtime, ids);
  await leaveWorktrees(runtime, ids);
  const agents = store.db.snapshot(() => {
    for (const node of ids.flatMap((id) => store.nodes.find(id) ?? [])) requireRemovable(call, node);
    return ids.flatMap((id) => store.agents.find(id) ?? []).map((agent) => agentView(runtime, agent));
  });
  const removed = new Set((await removeNodes(call, ids, null)).removed.map(({ id }) => id));
  return agents.filter(({ id }) => removed.has(id));
}

function requireRemovable({ runtime: { store } }: Call, node: NodeRow): void {
  const refusal = (why: string, hint: string): OrcrError =>
    new OrcrError("invalid_state", `${node.path} ${why}, so nothing was deleted.`, { hint, details: { id: node.id } });
  const agent = store.agents.find(node.id);
  if (isLive(store, node)) {
    throw refusal("has not ended", `End it first: orcr ${agent ? "agent kill" : "workflow stop"} /${node.path}`);
  }
  const run = runsNeeding(store, node).find(({ id }) => store.runs.get(id).status === "paused");
  if (run) throw refusal(`is a step of the paused run ${run.path}`, `To give that up: orcr workflow stop /${run.path}`);
  const worktree = worktreeLeftBy(store, node.id);
  if (worktree) {
    const { path, branch, dirty } = worktree;
    const keep = dirty
      ? `It has uncommitted changes. To keep them, commit them there, then merge`
      : "To keep its work, merge";
    throw refusal(
      `has a worktree that is in use or holds work, ${path}`,
      `${keep} ${branch}. To drop the rest: git -C ${shellWords(path)} worktree remove --force .`,
    );
  }
}
