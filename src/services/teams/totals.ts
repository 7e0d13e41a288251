import { z } from "zod/v3";
import type { Turn } from "../../contract/turn.js";
import { sumUsage, usageSchema } from "../../contract/usage.js";
import type { TurnStatus } from "../../contract/vocabulary.js";

const totalsSchema = z.lazy(() => {
  const count = z.number().int();
  return z.object({
    total: count,
    completed: count,
    failed: count.describe("Failed, timed out or lost."),
    blocked: count,
    stopped: count.describe("Interrupted or killed."),
    unfinished: count.describe("Still queued or running."),
  });
});
type Totals = z.infer<typeof totalsSchema>;

/** What the result of every team ends with. */
export const summarySchema = z.lazy(() =>
  z.object({
    totals: totalsSchema,
    usage: usageSchema.describe("Of these turns."),
    replayed: z.boolean().describe("Whether --key found every turn, so that nothing new was started."),
  }),
);
export type TeamSummary = z.infer<typeof summarySchema>;

export function summarize(turns: Turn[]): TeamSummary {
  return {
    totals: totalsOf(turns.map(({ status }) => status)),
    usage: sumUsage(turns.map(({ usage }) => usage)),
    replayed: turns.length > 0 && turns.every(({ replayed }) => replayed),
  };
}

const COUNTED_AS: Record<TurnStatus, keyof Totals> = {
  queued: "unfinished",
  running: "unfinished",
  blocked: "blocked",
  completed: "completed",
  failed: "failed",
  timed_out: "failed",
  lost: "failed",
  interrupted: "stopped",
  killed: "stopped",
};

export function totalsOf(statuses: TurnStatus[]): Totals {
  const totals = { total: statuses.length, completed: 0, failed: 0, blocked: 0, stopped: 0, unfinished: 0 };
  for (const status of statuses) totals[COUNTED_AS[status]]++;
  return totals;
}

/** Such as "7 of 12 completed, 1 failed". */
export function describeTotals({ total, completed, unfinished, ...others }: Totals): string {
  const rest = Object.entries(others).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return [`${completed} of ${total} completed`, ...rest].join(", ");
}
