import { alarmTime } from "../../core/scheduling/upkeep.js";
import { hasRole, killRole } from "../../os/process-family.js";
import { detach, ownProgram } from "../../os/programs.js";
import type { Alarm } from "../../store/meta.js";
import { type Runtime, withWriteLock, writable } from "./runtime.js";

const SLACK_MS = 200;
/** Gets the seconds, the store, then the command. Dropping its role tells the tick that the alarm is spent. */
const SCRIPT = 'sleep "$1" && [ -e "$2" ] && shift 2 && unset ORCR_ROLE && exec "$@"';

/** Sees to it that one detached `sleep` will run `orcr tick` in time, or that none is left if nothing is pending. */
export function keepAlarm(runtime: Runtime): void {
  const { meta } = writable(runtime);
  if (isRight(runtime)) return;
  let next = null as Alarm | null;
  try {
    // Only the holder of the lock starts one, or each tick that waits for a locked store would start another.
    withWriteLock(runtime, () => {
      if (isRight(runtime)) return;
      const [old, due_at] = [meta.get("alarm"), alarmTime(runtime.store, Date.now())];
      if (old) killRole(old.pid, old.role, { group: true });
      next = due_at === null ? null : startAlarm(runtime, due_at);
      meta.set("alarm", next);
    });
  } catch (thrown) {
    // An alarm that the store doesn't know of would set more of them, and each of those more again.
    if (next) killRole(next.pid, next.role, { group: true });
    throw thrown;
  }
}

function isRight({ store }: Runtime): boolean {
  const [alarm, wanted] = [store.meta.get("alarm"), alarmTime(store, Date.now())];
  if (wanted === null || alarm === null) return wanted === null && alarm === null;
  return alarm.due_at <= wanted + SLACK_MS && hasRole(alarm.pid, alarm.role);
}

function startAlarm({ home, ownEnvironment }: Runtime, due_at: number): Alarm | null {
  const role = `alarm:${process.pid}:${due_at}`;
  const seconds = (Math.max(due_at - Date.now(), 0) / 1000).toFixed(3);
  const argv = ["/bin/sh", "-c", SCRIPT, "orcr-alarm", seconds, home.store, ...ownProgram("orcr"), "tick"];
  const pid = detach(argv, role, { ...ownEnvironment, PATH: `${ownEnvironment.PATH ?? "/bin"}:/usr/bin:/bin` });
  return pid === null ? null : { role, pid, due_at };
}
