import { Cron } from "croner";
import { clip } from "../../contract/clip.js";
import { readDuration } from "../../contract/duration.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import type { LoopRow } from "../../store/loops.js";

type Schedule = Pick<LoopRow, "cron" | "once_at" | "tz">;

/** A time this recently past is accepted, since it may have passed while the command was typed. */
const JUST_PAST_MS = 60_000;
const DATE_AND_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

export function readSchedule(given: { cron?: string; onceAt?: string; tz?: string }, now: number): Schedule {
  const tz = readZone(given.tz);
  if (given.cron !== undefined && given.onceAt === undefined) return readCron(given.cron.trim(), tz, now);
  if (given.onceAt !== undefined && given.cron === undefined)
    return { cron: null, once_at: readTime(given.onceAt.trim(), tz, now), tz };
  throw new OrcrError("usage", "Give either a cron expression or --once-at.", {
    hint: 'For example: orcr loop create nightly "0 3 * * *" -- COMMAND',
  });
}

/** A cron expression's first time after `after`, if it has one. A single time is due until it has fired. */
export function nextTime({ cron, once_at, tz }: Schedule, after: number): number | null {
  return cron === null ? once_at : (new Cron(cron, { timezone: tz }).nextRun(new Date(after))?.getTime() ?? null);
}

function readZone(given: string | undefined): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: given }).resolvedOptions();
    // A given name is kept, since Intl would turn Asia/Kolkata into Asia/Calcutta. The machine's zone is checked too,
    // since a TZ such as UTC+3 has no usable name.
    return given ?? readZone(timeZone ?? "");
  } catch {
    const problem = given ? `"${clip(given, 80)}" is not a time zone.` : "This machine's time zone has no name.";
    throw invalid(problem, "Pass --tz with an IANA name, such as Europe/Berlin or UTC.");
  }
}

const CRON_HINT =
  'Quote five fields (minute, hour, day, month, weekday), as in "0 9 * * mon-fri" or "*/5 * * * *" for every 5 minutes, or use @daily.';

function readCron(cron: string, tz: string, now: number): Schedule {
  const schedule = { cron, once_at: null, tz };
  // The library would read it as a single time.
  if (cron.includes(":")) throw invalid(`"${clip(cron, 80)}" is not a cron expression.`, "Give a time with --once-at.");
  let problem = "it is never due";
  try {
    if (nextTime(schedule, now) !== null) return schedule;
  } catch (thrown) {
    problem = messageOf(thrown).replace(/^CronPattern: |\.$/g, "");
  }
  throw invalid(`Can't use the cron expression "${clip(cron, 80)}": ${clip(problem, 300)}.`, CRON_HINT);
}

function readTime(text: string, tz: string, now: number): number {
  const delay = /^\d+$/.test(text) ? null : readDuration(text.replace(/^\+/, ""));
  const time = typeof delay === "number" ? now + delay : dateOf(text, tz);
  const hint =
    "Give a time such as 2031-05-01T09:00, which is read in --tz unless it has Z or an offset, or a delay such as 90m.";
  if (time === undefined) throw invalid(`--once-at: "${clip(text, 80)}" is not a time.`, hint);
  if (time < now - JUST_PAST_MS) throw invalid(`--once-at: ${new Date(time).toISOString()} has passed.`, hint);
  return time;
}

function dateOf(text: string, timezone: string): number | undefined {
  return DATE_AND_TIME.test(text) ? ignoreErrors(() => new Cron(text, { timezone }).getOnce()?.getTime()) : undefined;
}

function invalid(message: string, hint: string): OrcrError {
  return new OrcrError("invalid_input", message, { hint });
}
