import { alarmTime } from "../../core/scheduling/alarm.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { isInRole, signal } from "../../os/processes/family.js";
import { detach, ownProgram, roleArgument } from "../../os/processes/programs.js";
import { installShim } from "../../os/processes/shim.js";
import { findProcess, readProcessTable } from "../../os/processes/table.js";
import type { Alarm } from "../../store/meta.js";
import { type Runtime, withWriteLock, writable } from "./runtime.js";

const ROLE = "alarm";
const SLACK_MS = 200;
/** Gets the seconds, the store, then the command, which is an ordinary verb and so has no role. */
const SCRIPT = 'sleep "$1" && [ -e "$2" ] && shift 2 && unset ORCR_ROLE && exec "$@"';

/** Sees to it that one detached `sleep` will run `orcr tick` in time, or that none is left if nothing is pending. */
export function keepAlarm(runtime: Runtime): void {
  const { meta } = writable(runtime);
  // After an upgrade of Node, the first verb shows a pending alarm and the scheduler the way to the new one.
  if (meta.get("alarm")) orcrCommand(runtime);
  if (isRight(runtime)) return;
  let next = null as Alarm | null;
  try {
    // Only the holder of the lock starts one, or each tick that waits for a locked store would start another.
    withWriteLock(runtime, () => {
      if (isRight(runtime)) return;
      const [old, due_at] = [meta.get("alarm"), alarmTime(runtime.store, Date.now())];
      if (old) cancel(old);
      next = due_at === null ? null : startAlarm(runtime, due_at);
      meta.set("alarm", next);
    });
  } catch (thrown) {
    // An alarm that the store doesn't know of would set more of them, and each of those more again.
    if (next) cancel(next);
    throw thrown;
  }
}

function isRight({ store }: Runtime): boolean {
  const [alarm, wanted] = [store.meta.get("alarm"), alarmTime(store, Date.now())];
  if (wanted === null || alarm === null) return wanted === null && alarm === null;
  // The alarm that has become this tick is spent.
  return alarm.due_at <= wanted + SLACK_MS && alarm.pid !== process.pid && findProcess(alarm) !== undefined;
}

/** One that has become a tick is left to finish. */
function cancel(alarm: Alarm): void {
  const shell = findProcess(alarm);
  if (shell && isInRole(shell, ROLE)) signal(-shell.session, "SIGKILL");
}

function startAlarm(runtime: Runtime, due_at: number): Alarm | null {
  const { home, ownEnvironment } = runtime;
  const seconds = (Math.max(due_at - Date.now(), 0) / 1000).toFixed(3);
  const argv = ["/bin/sh", "-c", SCRIPT, roleArgument(ROLE), seconds, home.store, ...orcrCommand(runtime), "tick"];
  const pid = detach(argv, ROLE, { ...ownEnvironment, PATH: `${ownEnvironment.PATH ?? "/bin"}:/usr/bin:/bin` });
  const [shell] = pid === null ? [] : readProcessTable(pid);
  return shell ? { pid: shell.pid, started: shell.started, due_at } : null;
}

/** A full disk must not stop the alarm. */
function orcrCommand({ home, ownEnvironment }: Runtime): string[] {
  return ignoreErrors(() => ["/bin/sh", installShim(home, ownEnvironment)]) ?? ownProgram("orcr");
}
