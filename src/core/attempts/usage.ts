import type { Price } from "../../config/schema.js";
import { sumUsage, type Usage } from "../../contract/usage.js";
import type { TurnRow } from "../../store/turns.js";
import type { Rows } from "../limits/guards.js";
import { priceOf } from "../rights/support.js";
import { log, type Tx } from "../transaction/tx.js";
import type { Progress } from "./progress.js";

type Totals = Pick<TurnRow, "usage" | "requests">;

/** Adds a session's running totals to what the turn's earlier attempts used, and charges the budgets with what is new. */
export function recordUsage(tx: Tx, { agent, turn }: Rows, { before }: Progress, session: Totals): void {
  const price = priceOf(tx.config, agent.provider, agent.settings.model ?? agent.reported_model);
  const cost_usd = session.usage.cost_usd ?? (price && costAt(price, session.usage));
  const usage = sumUsage([before.usage, { ...session.usage, cost_usd }]);
  tx.store.budgets.spend(agent.budget_ids, (usage.cost_usd ?? 0) - (turn.usage.cost_usd ?? 0));
  tx.store.turns.update(turn, { usage, requests: before.requests + session.requests });
  log(tx, turn, { type: "usage", data: usage });
}

function costAt(price: Price, { input_tokens, cached_input_tokens, output_tokens }: Usage): number | null {
  if (input_tokens === null || output_tokens === null) return null;
  const cached = cached_input_tokens ?? 0;
  const input = (input_tokens - cached) * price.input + cached * (price.cached_input ?? price.input);
  return (input + output_tokens * price.output) / 1e6;
}
