import type { Price } from "../../config/schema.js";
import { sumUsage, type Usage } from "../../contract/usage.js";
import type { Rows } from "../../processes/runner/claim.js";
import type { TurnRow } from "../../store/turns.js";
import { priceOf } from "../rights/support.js";
import { emit, type Tx } from "../transaction/tx.js";

/** Adds a session's running totals to what the turn's earlier attempts used, and charges the budgets. */
export class Meter {
  constructor(private readonly before: Pick<TurnRow, "usage" | "requests">) {}

  record(tx: Tx, { agent, turn }: Rows, session: Pick<TurnRow, "usage" | "requests">): void {
    const price = priceOf(tx.config, agent.provider, agent.settings.model ?? agent.reported_model);
    const cost_usd = session.usage.cost_usd ?? (price && costAt(price, session.usage));
    const usage = sumUsage([this.before.usage, { ...session.usage, cost_usd }]);
    tx.store.budgets.spend(agent.budget_ids, (usage.cost_usd ?? 0) - (turn.usage.cost_usd ?? 0));
    tx.store.turns.update(turn, { usage, requests: this.before.requests + session.requests });
    emit(tx, turn, { type: "usage", data: usage });
  }

  reach(tx: Tx, { turn }: Rows, request: number): void {
    tx.store.turns.update(turn, { requests: this.before.requests + request });
  }
}

function costAt(price: Price, { input_tokens, cached_input_tokens, output_tokens }: Usage): number | null {
  if (input_tokens === null || output_tokens === null) return null;
  const cached = cached_input_tokens ?? 0;
  const input = (input_tokens - cached) * price.input + cached * (price.cached_input ?? price.input);
  return (input + output_tokens * price.output) / 1e6;
}
