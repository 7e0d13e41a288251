import { agentInput } from "./agent-input.js";
import { text, wait } from "./inputs.js";
import { turnInput } from "./turn-input.js";

/** The flags that mean something of their own on a verb that starts a team. */
export const teamInput = {
  name: text.optional().describe("The team's name, beside the caller. With no name or path, one is made up."),
  path: text.optional().describe("The team's path: its agents are PATH/0, PATH/1 and so on. {rand} is expanded once."),
  maxBudgetUsd: agentInput.maxBudgetUsd.describe(
    "End the turns once they have together cost this much. Needs a cost: the provider's, or prices in config.",
  ),
  key: turnInput.key.describe("Idempotency key: the same key again redoes only what is unfinished."),
  workItem: turnInput.workItem.describe("The checklist item that follows all these turns."),
  wait,
};
