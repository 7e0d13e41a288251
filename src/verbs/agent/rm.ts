import { removeData, removeNodes } from "../../agents/remove.js";
import { requireMayDirect } from "../../agents/rights.js";
import { processesGone } from "../../agents/stop.js";
import { resolveTargets } from "../../agents/targets.js";
import { transition } from "../../agents/transition.js";
import { agentView } from "../../agents/views.js";
import { agentsResult } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import { targets } from "../shared/inputs.js";
import { TARGET_ERRORS } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Delete ended agents, with their descendants, events and data.",
  details: "If any of them is live, nothing is deleted. The provider's own transcripts are left alone.",
  examples: [["Forget a finished group", "orcr agent rm 'review/**'"]],
  input: { target: targets },
  positionals: ["target"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run(input, context) {
    const call = await context.connect();
    const { runtime } = call;
    const { store } = runtime;
    const roots = resolveTargets(call, input.target);
    const ids = [
      ...new Set(roots.flatMap((root) => [root, ...store.nodes.descendantsOf(root.id)]).map(({ id }) => id)),
    ];
    await processesGone(runtime, ids);
    const { nodes, agents } = transition(runtime, (tx) => {
      const nodes = ids.flatMap((id) => store.nodes.find(id) ?? []);
      const live = nodes.find((node) => node.ended_at === null || store.attempts.openOf(node.id));
      if (live) {
        throw new OrcrError("invalid_state", `${live.path} has not ended, so nothing was deleted.`, {
          hint: `End it first: orcr agent kill /${live.path}`,
        });
      }
      const rows = ids.flatMap((id) => store.agents.find(id) ?? []);
      for (const agent of rows) requireMayDirect(call.caller, agent);
      const agents = rows.map((agent) => agentView(runtime, agent));
      removeNodes(tx, nodes);
      return { nodes, agents };
    });
    removeData(runtime.home, nodes);
    return { result: { agents } };
  },
});
