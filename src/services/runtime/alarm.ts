import { OrcrError } from "../../contract/errors.js";
import { detach } from "../../os/detach.js";
import { hasRole, killRole } from "../../os/process-family.js";
import { ownProgram } from "../../os/programs.js";
import type { Runtime } from "./runtime.js";

/** How often runners, attachments and callers that queue a team are checked on when no one is waiting for them. */
const WATCH_MS = 10_000;
/** `sleep` doesn't count the time that a laptop is shut, so a long wait is taken in steps. */
const LONGEST_MS = 5 * 60_000;
const SLACK_MS = 200;

/** Gets the seconds, the store, then the command. Dropping its role tells the tick that the alarm is spent. */
const SCRIPT = 'sleep "$1" && [ -e "$2" ] && shift 2 && unset ORCR_ROLE && exec "$@"';

/** Sees to it that one detached `sleep` will run `orcr tick` in time, or that none is left if nothing is pending. */
export function keepAlarm(runtime: Runtime): void {
  if (isRight(runtime)) return;
  const { store, home, ownEnvironment } = runtime;
  let stopNew = (): void => {};
  try {
    store.db.write(() => {
      if (isRight(runtime)) return;
      const old = store.meta.get("alarm");
      if (old) killRole(old.pid, old.role, { group: true });
      store.meta.set("alarm", null);
      const due_at = wantedAt(runtime);
      if (due_at === null) return;
      const role = `alarm:${process.pid}:${due_at}`;
      const seconds = (Math.max(due_at - Date.now(), 0) / 1000).toFixed(3);
      const argv = ["/bin/sh", "-c", SCRIPT, "orcr-alarm", seconds, home.store, ...ownProgram("orcr"), "tick"];
      const pid = detach(argv, role, { ...ownEnvironment, PATH: `${ownEnvironment.PATH ?? "/bin"}:/usr/bin:/bin` });
      if (pid === null) return;
      stopNew = () => killRole(pid, role, { group: true });
      store.meta.set("alarm", { role, pid, due_at });
    });
  } catch (thrown) {
    // An alarm that the store doesn't know of would set more of them, and each of those more again.
    stopNew();
    // What came before has committed, so its caller must not hear of a failure. The next verb sets the alarm.
    if (!(thrown instanceof OrcrError)) throw thrown;
  }
}

function isRight(runtime: Runtime): boolean {
  const alarm = runtime.store.meta.get("alarm");
  const wanted = wantedAt(runtime);
  if (wanted === null || alarm === null) return wanted === null && alarm === null;
  return alarm.due_at <= wanted + SLACK_MS && hasRole(alarm.pid, alarm.role);
}

function wantedAt({ store }: Runtime): number | null {
  const now = Date.now();
  const deadline = store.schedule.nextDeadline();
  const watching =
    store.attempts.open().length > 0 || store.attachments.all().length > 0 || store.teams.locks().length > 0;
  if (deadline === null && !watching) return null;
  // A deadline that has passed and is still there is waiting for a slot, or for a fault to clear.
  const next = deadline === null ? Number.POSITIVE_INFINITY : deadline > now ? deadline : now + 1000;
  return Math.min(next, now + (watching ? WATCH_MS : LONGEST_MS));
}
