import type { Price } from "../../config/schema.js";
import type { Failure } from "../../contract/errors.js";
import type { SessionEvent } from "../../contract/session.js";
import { type ModelUsage, type ReportedUsage, sumUsage, UNKNOWN_USAGE, type Usage } from "../../contract/usage.js";
import type { AgentRow } from "../../store/agents.js";
import type { LedgerRow } from "../../store/ledger.js";
import { uncountableBudget } from "../limits/budgets.js";
import { can, priceOf } from "../rights/support.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import type { Progress } from "./progress.js";

// The ledger has what each attempt used of each model. A turn's usage and its budgets change with it, and only here.

type Entry = ModelUsage & Usage;

/** Enough to compare a month with the same one a year before. */
export const LEDGER_DAYS = 400;
/** How many old rows each new attempt deletes. It adds far fewer, so the ledger can't outgrow its days. */
const EXPIRED_AT_ONCE = 20;
const SIGNS_OF_USE: SessionEvent["type"][] = ["delivered", "message", "tool_call", "request"];

/** Takes a session's running totals. Returns a failure if they have no price, and a budget needs one. */
export function recordUsage(
  tx: Tx,
  rows: AgentAndTurn,
  progress: Progress,
  session: { usage: ReportedUsage | ModelUsage[]; requests: number },
): Failure | null {
  const { agent, turn } = rows;
  const reported = Array.isArray(session.usage) ? session.usage : [{ ...session.usage, model: turn.model }];
  const parts = reported.map((part) => priced(tx, agent, part));
  log(tx, turn, { type: "usage", data: saveInLedger(tx, rows, progress, parts) });
  tx.store.turns.update(turn, { requests: progress.before.requests + session.requests });
  const unpriced = parts.find(({ cost_usd }) => cost_usd === null);
  return unpriced ? uncountableBudget(tx, agent, unpriced.model) : null;
}

/**
 * Notes a sign that a model is being used, which the next report of usage will cover. If none comes, the turn's cost
 * is not whole. A prompt that was only delivered costs nothing yet, unless the provider would never say otherwise.
 */
export function recordUnreported(tx: Tx, rows: AgentAndTurn, progress: Progress, { type: sign }: SessionEvent): void {
  if (!SIGNS_OF_USE.includes(sign)) return;
  const entered = tx.store.ledger.ofAttempt(progress.attemptId);
  const [first = { ...UNKNOWN_USAGE, model: rows.turn.model }, ...others] = entered;
  const willNeverReport = sign === "delivered" && !can(tx, rows.agent, "usage");
  const isBeforeFirstReport = sign !== "delivered" && first.input_tokens === null;
  const unreported = willNeverReport || isBeforeFirstReport || sign === "request";
  if (entered.length > 0 && (first.unpriced_turns || !unreported)) return;
  saveInLedger(tx, rows, progress, [{ ...first, unpriced_turns: Number(unreported) }, ...others]);
}

/** Makes `parts` all that the attempt has used, and gives the turn's usage. */
function saveInLedger({ store, now }: Tx, { agent, turn }: AgentAndTurn, progress: Progress, parts: Entry[]): Usage {
  const { attemptId, before } = progress;
  const [earlier] = store.ledger.ofAttempt(attemptId);
  if (!earlier) store.ledger.expire(now - LEDGER_DAYS * 86_400_000, EXPIRED_AT_ONCE);
  const { path, provider } = agent;
  const attempt = { attempt_id: attemptId, turn_id: turn.id, at: earlier?.at ?? now, path, provider };
  const entries = parts.map((part): LedgerRow => ({ ...attempt, model: part.model, ...sumUsage([part]) }));
  store.ledger.save(attemptId, entries);
  const sum = sumUsage([before.usage, ...entries]);
  const usage = { ...sum, unpriced_turns: Math.min(sum.unpriced_turns, 1) };
  store.budgets.spend(agent.budget_ids, (usage.cost_usd ?? 0) - (turn.usage.cost_usd ?? 0));
  store.turns.update(turn, { usage });
  return usage;
}

/** Config's price comes before the provider's figure, since only the user knows what a gateway charges. */
function priced(tx: Tx, agent: AgentRow, part: ModelUsage): Entry {
  const price = priceOf(tx.config, agent, part.model);
  const cost_usd = (price && costAt(price, part)) ?? part.cost_usd;
  return { ...part, cost_usd, unpriced_turns: Number(cost_usd === null) };
}

function costAt(price: Price, { input_tokens, cached_input_tokens, output_tokens }: ReportedUsage): number | null {
  if (input_tokens === null || output_tokens === null) return null;
  const cached = cached_input_tokens ?? 0;
  const input = (input_tokens - cached) * price.input + cached * (price.cached_input ?? price.input);
  return (input + output_tokens * price.output) / 1e6;
}
