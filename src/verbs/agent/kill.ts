import { killAgent } from "../../agents/settle.js";
import { processesGone, requireMayStop } from "../../agents/stop.js";
import { resolveTargets } from "../../agents/targets.js";
import { transition } from "../../agents/transition.js";
import { currentAgentView } from "../../agents/views.js";
import { leaveWorktrees } from "../../agents/worktrees/use.js";
import { agentsResult } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import { isPattern } from "../../contract/path.js";
import type { AgentRow } from "../../store/agents.js";
import { targets } from "../shared/inputs.js";
import { TARGET_ERRORS } from "../shared/turn-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "End agents and their descendants, and return when their processes are gone.",
  details:
    "Descendants started with `--detach` are spared. Killing a killed agent succeeds again. A pattern passes over " +
    "agents that ended in another way; naming one is an error, and then nothing is killed.",
  examples: [["End a group", "orcr agent kill 'review/**'"]],
  input: { target: targets },
  positionals: ["target"],
  results: [agentsResult],
  errors: [...TARGET_ERRORS, "invalid_state", "timeout"],
  async run(input, context) {
    const call = await context.connect({ despiteConfig: true });
    const { runtime } = call;
    const { agents } = runtime.store;
    const ids = transition(runtime, (tx) => {
      const outright = resolveTargets(
        call,
        input.target.filter((target) => !isPattern(target)),
      );
      const ended = outright.find((agent) => !isKillable(agent));
      if (ended) throw alreadyEnded(ended);
      const chosen = resolveTargets(call, input.target).filter(isKillable);
      const below = chosen
        .flatMap((agent) => agents.descendantsOf(agent.id))
        .filter((agent) => agent.ended_at === null);
      for (const agent of chosen) requireMayStop(call, agent);
      // Read afresh, since one may have gone with its parent.
      for (const { id } of chosen) if (agents.get(id).ended_at === null) killAgent(tx, agents.get(id));
      return [...new Set([...chosen, ...below].map(({ id }) => id))].filter(
        (id) => agents.get(id).exit_reason === "killed",
      );
    });
    await processesGone(runtime, ids);
    await leaveWorktrees(runtime, ids);
    return { result: { agents: ids.map((id) => currentAgentView(runtime, id)) } };
  },
});

function isKillable(agent: AgentRow): boolean {
  return agent.ended_at === null || agent.exit_reason === "killed";
}

function alreadyEnded({ path, status, exit_reason }: AgentRow): OrcrError {
  return new OrcrError("invalid_state", `${path} has already ended (${exit_reason ?? status}).`, {
    hint: `Nothing of it is running. To delete its records: orcr agent rm /${path}`,
    details: { status, exit_reason },
  });
}
