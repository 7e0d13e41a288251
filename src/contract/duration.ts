import parseDuration from "parse-duration";
import { z } from "zod/v3";

const WITH_UNITS = /^(\d+(\.\d+)?(ms|s|m|h|d))+$/i;
const MAX_MS = 3650 * 24 * 3600 * 1000;

/** Milliseconds, or the reason why `value` is no duration. */
export function readDuration(value: string | number): number | { problem: string } {
  const text = String(value).trim();
  const bare = /^\d+$/.test(text);
  const ms = bare || WITH_UNITS.test(text) ? parseDuration(text) : null;
  if (ms === null) return { problem: "expected a duration such as 500ms, 90s, 5m or 1h30m" };
  if (bare && ms > 0 && ms < 1000) return { problem: `${text} is ambiguous; write ${text}s or ${text}ms` };
  return ms > MAX_MS ? { problem: "expected at most 3650d" } : Math.round(ms);
}

/** `90s`, `1h30m`, or a number of milliseconds. Parses to milliseconds. */
export const durationSchema = z.union([z.string(), z.number()]).transform((value, context) => {
  const duration = readDuration(value);
  if (typeof duration === "number") return duration;
  context.addIssue({ code: "custom", message: duration.problem });
  return z.NEVER;
});
