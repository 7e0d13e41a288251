import type { Call } from "../../agents/call.js";
import { requireMayDirect } from "../../agents/rights/rights.js";
import { resolveTargets } from "../../agents/targets.js";
import { processesGone } from "../../agents/turns/stop.js";
import { removeNodes } from "../../agents/upkeep/remove.js";
import { isLive, runsNeeding, worktreeLeftBy } from "../../agents/upkeep/retention.js";
import { agentView } from "../../agents/views.js";
import { leaveWorktrees } from "../../agents/worktrees/use.js";
import { agentsResult } from "../../contract/agent.js";
import { OrcrError, toFailure } from "../../contract/errors.js";
import { shellWords } from "../../os/shell.js";
import type { NodeRow } from "../../store/nodes.js";
import { targets } from "../shared/inputs.js";
import { TARGET_ERRORS } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Delete ended agents, with their descendants, events and data.",
  details:
    "If any of them is live, is a step of a paused run, or has left work in a worktree, nothing is deleted. The provider's " +
    "own transcripts are left alone.",
  examples: [["Forget a finished group", "orcr agent rm 'review/**'"]],
  input: { target: targets },
  positionals: ["target"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const { runtime, signal } = call;
    const { store } = runtime;
    const trees = resolveTargets(call, input.target).flatMap((root) => [root, ...store.nodes.descendantsOf(root.id)]);
    const ids = [...new Set(trees.map(({ id }) => id))];
    await processesGone(runtime, ids);
    await leaveWorktrees(runtime, ids);
    const agents = store.db.snapshot(() => {
      for (const node of ids.flatMap((id) => store.nodes.find(id) ?? [])) requireRemovable(call, node);
      return ids.flatMap((id) => store.agents.find(id) ?? []).map((agent) => agentView(runtime, agent));
    });
    const removed = new Set((await removeNodes(call, ids, (node) => !isLive(store, node))).map(({ id }) => id));
    return {
      result: { agents: agents.filter(({ id }) => removed.has(id)) },
      error: signal.aborted ? toFailure(signal.reason) : null,
    };
  },
});

function requireRemovable({ runtime: { store }, caller }: Call, node: NodeRow): void {
  const refusal = (why: string, hint: string): OrcrError =>
    new OrcrError("invalid_state", `${node.path} ${why}, so nothing was deleted.`, { hint, details: { id: node.id } });
  const agent = store.agents.find(node.id);
  if (agent) requireMayDirect(caller, agent);
  if (isLive(store, node)) {
    throw refusal("has not ended", `End it first: orcr ${agent ? "agent kill" : "workflow stop"} /${node.path}`);
  }
  const run = runsNeeding(store, node).find(({ id }) => store.runs.get(id).status === "paused");
  if (run) throw refusal(`is a step of the paused run ${run.path}`, `To give that up: orcr workflow stop /${run.path}`);
  const worktree = worktreeLeftBy(store, node);
  if (worktree) {
    throw refusal(
      `has a worktree that is in use or holds work, ${worktree}`,
      `Merge what you want of it. To drop the rest: git -C ${shellWords(worktree)} worktree remove --force .`,
    );
  }
}
