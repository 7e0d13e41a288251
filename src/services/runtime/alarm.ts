import { isDeepStrictEqual } from "node:util";
import { alarmTime } from "../../core/scheduling/upkeep.js";
import { hasRole, killRole } from "../../os/process-family.js";
import { detach, ownProgram } from "../../os/programs.js";
import type { Alarm } from "../../store/meta.js";
import { type Runtime, writable } from "./runtime.js";

const SLACK_MS = 200;
/** Gets the seconds, the store, then the command. Dropping its role tells the tick that the alarm is spent. */
const SCRIPT = 'sleep "$1" && [ -e "$2" ] && shift 2 && unset ORCR_ROLE && exec "$@"';

/** Sees to it that one detached `sleep` will run `orcr tick` in time, or that none is left if nothing is pending. */
export function keepAlarm(runtime: Runtime): void {
  const { db, meta } = writable(runtime);
  for (;;) {
    const old = meta.get("alarm");
    const due_at = alarmTime(runtime.store, Date.now());
    const inTime = old !== null && due_at !== null && old.due_at <= due_at + SLACK_MS;
    if (inTime ? hasRole(old.pid, old.role) : old === null && due_at === null) return;
    const next = due_at === null ? null : startAlarm(runtime, due_at);
    let replaced = false;
    try {
      replaced = db.write(() => {
        // Another process may have set one meanwhile.
        const unchanged = isDeepStrictEqual(meta.get("alarm"), old);
        if (unchanged) meta.set("alarm", next);
        return unchanged;
      });
    } finally {
      // An alarm that the store doesn't know of would set more of them, and each of those more again.
      const spare = replaced ? old : next;
      if (spare) killRole(spare.pid, spare.role, { group: true });
    }
    // Look again only if the store may have changed under the decision, and the system has room for a process.
    if (
      due_at !== null &&
      (next === null || (replaced && (alarmTime(runtime.store, Date.now()) ?? 0) + SLACK_MS >= due_at))
    )
      return;
  }
}

function startAlarm({ home, ownEnvironment }: Runtime, due_at: number): Alarm | null {
  const role = `alarm:${process.pid}:${due_at}`;
  const seconds = (Math.max(due_at - Date.now(), 0) / 1000).toFixed(3);
  const argv = ["/bin/sh", "-c", SCRIPT, "orcr-alarm", seconds, home.store, ...ownProgram("orcr"), "tick"];
  const pid = detach(argv, role, { ...ownEnvironment, PATH: `${ownEnvironment.PATH ?? "/bin"}:/usr/bin:/bin` });
  return pid === null ? null : { role, pid, due_at };
}
