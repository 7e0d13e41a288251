import { z } from "zod/v3";
import { type ReportOf, resultKind, timeSchema } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { absolutePath } from "../../contract/path.js";
import { compilePattern } from "../../contract/pattern.js";
import { sumUsage, type Usage, usageSchema } from "../../contract/usage.js";
import { isoTime } from "../../os/time.js";
import type { LedgerRow } from "../../store/ledger.js";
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
  const selected = pattern === undefined ? null : compilePattern(absolutePath(pattern, caller));
  const rows = runtime.store.ledger
    .between(since ?? Number.MIN_SAFE_INTEGER, until ?? Number.MAX_SAFE_INTEGER)
    .filter(({ path }) => selected?.matches(path) ?? true);
  const groups = [...groupRows(rows, by)].map(([key, own]) => ({ key, ...addUp(own) }));
  if (by !== "day") groups.sort((a, b) => (b.usage.cost_usd ?? -1) - (a.usage.cost_usd ?? -1));
  const { turns, usage } = addUp(rows);
  return { result: { by, since: isoTime(since), until: isoTime(until), groups, turns, total: usage } };
}

function groupRows(rows: LedgerRow[], by: Grouping): Map<string | null, LedgerRow[]> {
  const groups = new Map<string | null, LedgerRow[]>();
  for (const row of rows) {
    const key = by === "day" ? localDay(row.at) : row[by];
    const group = groups.get(key);
    if (group) group.push(row);
    else groups.set(key, [row]);
  }
  return groups;
}

function localDay(epochMs: number): string {
  const date = new Date(epochMs);
  const pad = (part: number): string => String(part).padStart(2, "0");
  return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
}

function addUp(rows: LedgerRow[]): { turns: number; usage: Usage } {
  const turnsOf = (some: LedgerRow[]): number => new Set(some.map(({ turn_id }) => turn_id)).size;
  const unpriced_turns = turnsOf(rows.filter((row) => row.unpriced_turns));
  return { turns: turnsOf(rows), usage: { ...sumUsage(rows), unpriced_turns } };
}
