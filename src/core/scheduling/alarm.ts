import type { StoreReader } from "../../store/store.js";
import type { ReadContext } from "../transaction/tx.js";
import { nextAdmission } from "./admission.js";

/** How often workers, attachments, and callers that stage a team, undo or land are checked on when no one is waiting for them. */
const WATCH_MS = 10_000;
/** `sleep` doesn't count the time that a laptop is shut, so a long wait is taken in steps. */
const LONGEST_MS = 5 * 60_000;

/** When the alarm should next run `orcr tick`. Null if nothing is pending, so that at rest orcr has no process. */
export function alarmTime(store: StoreReader, now: number): number | null {
  const { attachments, attempts, hooks, intents, runs, schedule, teams } = store;
  const deadline = schedule.nextDeadline(now);
  const watching = [
    attempts.open(),
    runs.supervised(),
    hooks.launched(),
    attachments.all(),
    teams.locks(),
    intents.ids(),
  ].some(({ length }) => length > 0);
  if (deadline === null && !watching) return null;
  // A deadline that has passed and is still there is waiting for a slot, or for a fault to clear.
  const next = deadline === null ? Number.POSITIVE_INFINITY : deadline > now ? deadline : now + 1000;
  return Math.min(next, now + (watching ? WATCH_MS : LONGEST_MS));
}

/** Whether `TimePassed` would do anything. */
export function isAnythingDue({ store, config }: ReadContext, now: number): boolean {
  return store.agents.dueForCollection(now, 1).length > 0 || nextAdmission(store, config.max_live, now) !== null;
}
