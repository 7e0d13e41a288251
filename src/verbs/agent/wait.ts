import { z } from "zod/v3";
import { resultKind } from "../../contract/envelope.js";
import { turnSchema } from "../../contract/turn.js";
import { sumUsage, usageSchema } from "../../contract/usage.js";
import { turnView } from "../../services/views/agents.js";
import { resolveTargets } from "../../services/views/targets.js";
import { awaitAgents } from "../../services/waits/await-agents.js";
import { acknowledge, verdict } from "../../services/waits/await-turns.js";
import { targets, toggle, waitAlias } from "../shared/inputs.js";
import { TURN_ERRORS, waitInput, waiting } from "../shared/turn-input.js";
import { defineVerb, TARGET_ERRORS } from "../shared/verb.js";

const turnsResult = resultKind("turns", () =>
  z.object({
    turns: z.array(turnSchema),
    usage: usageSchema.describe("Of these turns; with --tree, of all turns of these agents and their descendants."),
  }),
);

export default defineVerb({
  summary: "Wait until each agent's newest turn, queued messages included, settles or blocks.",
  details:
    "A turn that settled before the call counts. If any failed, the error is the first one's, and `result.turns` " +
    "still has them all. A signal ends only the waiting.",
  examples: [
    ["Wait for a group", "orcr agent wait 'review/*' | jq -r '.result.turns[].text'"],
    ["Take results as they come", "orcr agent wait 'review/*' --any --new"],
  ],
  input: {
    target: targets,
    any: toggle.describe("Return as soon as one has, with those that have."),
    new: toggle.describe("Skip what this caller has already received. With nothing left, turns is empty."),
    tree: toggle.describe("Also wait until all their descendants are quiet."),
    ...waitInput,
    timeout: waitAlias,
  },
  positionals: ["target"],
  exclusive: [["wait", "timeout"]],
  results: [turnsResult],
  errors: [...TARGET_ERRORS, ...TURN_ERRORS],
  streams: true,
  async run(input, context) {
    const call = await context.connect();
    const { store } = call.runtime;
    const agents = resolveTargets(call, input.target, { current: true });
    const patience = waiting({ ...input, wait: input.wait ?? input.timeout });
    const { any = false, new: onlyNew = false, tree = false } = input;
    const { end, turns } = await awaitAgents(call, agents, { waitMs: patience.waitMs, any, onlyNew, tree });
    acknowledge(call, turns);
    const family = (): Set<string> =>
      new Set(agents.flatMap((agent) => [agent, ...store.agents.descendantsOf(agent.id)]).map(({ id }) => id));
    const counted = tree ? [...family()].flatMap((id) => store.turns.summariesOf(id)) : turns;
    return {
      result: {
        turns: turns.map((turn) => turnView(call, turn)),
        usage: sumUsage(counted.map((turn) => turn.usage)),
      },
      error: verdict(call, end, turns, patience),
    };
  },
});
