import { clipJson } from "../../contract/clip.js";
import { type Failure, failure } from "../../contract/errors.js";
import type { SessionEvent } from "../../contract/session.js";
import { limitFailure } from "../failures/turn.js";
import { mayHavePrice } from "../rights/support.js";
import type { AgentAndTurn, Tx } from "../transaction/tx.js";
import { spentBudget, uncountableBudget } from "./budgets.js";

// The limits that end a turn while it runs. A new one is a function here, added to GUARDS, with its hint in
// ../failures/turn.ts. If users set it, it gets a row in config/settings.ts. If it counts something, record.ts in
// ../attempts counts that in a column of `turns`, which a new migration adds.

/** Gives the failure that ends the turn, or null if it may go on. */
type Guard = (tx: Tx, rows: AgentAndTurn, event: SessionEvent) => Failure | null;

const tokens: Guard = (_tx, { agent, turn }) => {
  const { max_tokens } = agent.settings;
  const used = (turn.usage.input_tokens ?? 0) + (turn.usage.output_tokens ?? 0);
  return max_tokens !== null && used > max_tokens ? limitFailure("max_tokens", max_tokens, used) : null;
};

const iterations: Guard = (_tx, { agent, turn }, event) => {
  const { max_iterations } = agent.settings;
  // A tool's result is about to be sent to the model, in one more request.
  const requests = turn.requests + (event.type === "tool_result" ? 1 : 0);
  return requests > max_iterations ? limitFailure("max_iterations", max_iterations, turn.requests) : null;
};

/** It looks after every event, since other agents spend from the same budgets. */
const budget: Guard = (tx, { agent }) => spentBudget(tx, agent);

/** A model that the provider picks itself is known only now. The agent may also have come under a budget since it began. */
const price: Guard = (tx, { agent, turn }, { type }) =>
  type === "session" && !mayHavePrice(tx, agent, turn.model) ? uncountableBudget(tx, agent, turn.model) : null;

/** An agent that tries what its profile forbids has not done the job that the profile was for. */
const profile: Guard = (_tx, { agent }, event) => {
  const { profile } = agent.settings;
  if (event.type !== "denied" || event.outOfBounds || profile === null) return null;
  return failure(
    "not_permitted",
    `${agent.path} tried to use ${event.tool}, which was denied under the profile ${profile}.`,
    {
      hint: "Put what it needs in the prompt, or give --allowed-tools and --permissions that allow the call.",
      details: { profile, tool: event.tool, input: clipJson(event.input) },
    },
  );
};

const GUARDS = [tokens, iterations, budget, price, profile];

/** Runs after each event that a provider reports. */
export const checkGuards: Guard = (tx, rows, event) =>
  GUARDS.map((guard) => guard(tx, rows, event)).find((stop) => stop !== null) ?? null;
