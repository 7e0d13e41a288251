import { z } from "zod/v3";
import { readDuration } from "../../contract/duration.js";

const EXPECTED = "expected a date such as 2031-05-01, a time such as 2031-05-01T09:00, or a duration ago such as 24h";

/** A time, or a duration ago. Parses to epoch milliseconds. Without Z or an offset it is in the caller's time zone. */
export const moment = z.string().transform((given, context) => {
  const time = readMoment(given.trim());
  if (time === null) context.addIssue({ code: "custom", message: EXPECTED });
  return time ?? z.NEVER;
});

function readMoment(text: string): number | null {
  // A bare number could be a year, an epoch time or a duration.
  const ago = /^\d+$/.test(text) ? null : readDuration(text);
  if (typeof ago === "number") return Date.now() - ago;
  // JavaScript would read a date alone as UTC, and February 30 as a day in March.
  const time = z.string().date().safeParse(text).success ? `${text}T00:00` : text.replace(" ", "T");
  const parsed = z.string().datetime({ local: true, offset: true }).safeParse(time).success ? Date.parse(time) : NaN;
  return Number.isNaN(parsed) ? null : parsed;
}
