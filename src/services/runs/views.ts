import type { Loop } from "../../contract/loop.js";
import type { RunReport } from "../../contract/run.js";
import { runView, stepViews } from "../../core/views/runs.js";
import { readOwnFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { redactionWarning } from "../../os/secrets/redactor.js";
import { isoTime } from "../../os/time.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { stdoutFile } from "./log.js";

/** The run as it is now, with its steps and its result. */
export function runReport({ runtime, warn }: Call, id: string, { replayed = false } = {}): RunReport {
  const { store, home } = runtime;
  return store.db.snapshot(() => {
    const run = store.runs.get(id);
    const stdout = isAtRest(run) ? readOwnFile(stdoutFile(home, run, run.execution)) : null;
    if (stdout !== null && run.redacted.length > 0) warn(redactionWarning(run.redacted));
    return { run: runView(runtime, run), steps: stepViews(runtime, run), stdout, replayed };
  });
}

/** Whether it has halted, and its processes are gone. */
export function isAtRest({ status, launch }: RunRow): boolean {
  return status !== "queued" && launch === null;
}

export function loopView(runtime: Runtime, { hook_depth, ...loop }: LoopRow): Loop {
  const [last] = runtime.store.runs.list({ loop: loop.name, limit: 1 });
  return {
    ...loop,
    once_at: isoTime(loop.once_at),
    next_at: isoTime(loop.next_at),
    created_at: isoTime(loop.created_at),
    data_dir: loopDataDir(runtime.home, loop),
    last_run: last ? runView(runtime, last) : null,
  };
}

export function loopDataDir(home: Home, { name }: { name: string }): string {
  return home.path("data", name);
}
