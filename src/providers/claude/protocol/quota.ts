import { z } from "zod/v3";
import type { QuotaWindow } from "../../../contract/session.js";
import { isoTime } from "../../../os/time.js";
import { epochSeconds } from "../../shared/figures.js";

// What Claude reports of a subscription's allowance. Its times are in epoch seconds, and its shares run from 0 to 1.

const windowSchema = z.object({ utilization: z.number().safe().nullish(), resetsAt: epochSeconds });

/** The outer window is the one that is nearest to its limit. */
export const rateLimitSchema = windowSchema.extend({
  status: z.string(),
  rateLimitType: z.string().nullish(),
  overageResetsAt: epochSeconds,
  unifiedWindows: z.record(windowSchema).catch({}),
});
export type RateLimit = z.infer<typeof rateLimitSchema>;

export function windowsOf({ status, rateLimitType: nearest, unifiedWindows, ...outer }: RateLimit): QuotaWindow[] {
  const windows = { ...unifiedWindows };
  if (nearest) windows[nearest] ??= { ...outer, utilization: outer.utilization ?? (status === "rejected" ? 1 : null) };
  return Object.entries(windows).map(([name, { utilization, resetsAt }]) => ({
    name,
    used_percent: typeof utilization === "number" ? Math.round(utilization * 1000) / 10 : null,
    resets_at: isoTime(resetsAt ? resetsAt * 1000 : null),
  }));
}

/** When requests are taken again, in epoch milliseconds. Paid extra usage may come back before the plan's does. */
export function resetOf(limit: RateLimit | undefined): number | null {
  const resets = [limit?.resetsAt, limit?.overageResetsAt].flatMap((seconds) => (seconds ? seconds * 1000 : []));
  return limit?.status === "rejected" && resets.length > 0 ? Math.min(...resets) : null;
}
