import { z } from "zod/v3";
import { type ReportOf, resultKind, timeSchema } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { absolutePath } from "../../contract/path.js";
import { compilePattern } from "../../contract/pattern.js";
import { sumUsage, type Usage, usageSchema } from "../../contract/usage.js";
import { isoTime } from "../../os/time.js";
import type { LedgerSum } from "../../store/ledger.js";
import type { Asker } from "../runtime/call.js";

export const GROUPINGS = ["provider", "model", "path", "day"] as const;
type Grouping = (typeof GROUPINGS)[number];

export const usageResult = resultKind("usage_report", () => ({
  by: z.enum(GROUPINGS),
  since: timeSchema.nullable(),
  until: timeSchema.nullable(),
  groups: z
    .array(
      z.object({
        key: z.string().nullable().describe("Null for a model that its provider didn't name."),
        turns: z.number().int().describe("A turn counts in each group that had a part of it."),
        usage: usageSchema,
      }),
    )
    .describe("Days in order; otherwise the most costly first."),
  turns: z.number().int().describe("How many in all, each counted once."),
  total: usageSchema,
}));

interface UsageQuery {
  pattern?: string;
  since?: number;
  until?: number;
  by?: Grouping;
}

/** Adds up the ledger. It writes nothing, and needs no prices: each row has its cost. */
export async function reportUsage({ runtime, caller }: Asker, query: UsageQuery): ReportOf<typeof usageResult> {
  const { pattern, since = null, until = null, by = "provider" } = query;
  if (since !== null && until !== null && since > until) {
    throw new OrcrError("invalid_input", `--since (${isoTime(since)}) is after --until (${isoTime(until)}).`, {
      hint: "A duration counts back from now, so the day before the last 24 hours is: --since 2d --until 1d",
    });
  }
  const { db, ledger } = runtime.store;
  const selected = pattern === undefined ? null : compilePattern(absolutePath(pattern, caller));
  return db.snapshot(() => {
    const paths = selected && ledger.paths(selected, { since, until }).filter(selected.matches);
    const filter = { since, until, paths };
    const sums = by === "day" ? ledger.sumByDay(dayNamer(), filter) : ledger.sumBy(by, filter);
    const groups = sums.map((sum) => ({ key: sum.key, ...viewOf(sum) }));
    const { turns, usage: total } = viewOf(ledger.sum(filter));
    return { result: { by, since: isoTime(since), until: isoTime(until), groups, turns, total } };
  });
}

/** Names the caller's day that a time is in. SQLite's own idea of local time may differ from Node's. */
function dayNamer(): (time: number) => string {
  // Rows come nearly in the order of their times, so the last day usually serves.
  let last = { name: "", from: 0, midnight: 0 };
  return (time) => {
    if (time >= last.from && time < last.midnight) return last.name;
    const date = new Date(time);
    const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) =>
      String(part).padStart(2, "0"),
    );
    last = { name: parts.join("-"), from: time, midnight: date.setHours(24, 0, 0, 0) };
    return last.name;
  };
}

function viewOf(sum: LedgerSum): { turns: number; usage: Usage } {
  return { turns: sum.turns, usage: sumUsage([sum]) };
}
