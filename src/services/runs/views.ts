import type { Loop } from "../../contract/loop.js";
import { directoryOf, nameOf } from "../../contract/path.js";
import type { Run, RunReport, Step } from "../../contract/run.js";
import { usageOfTree } from "../../core/limits/budgets.js";
import { failureOf } from "../../core/runs/failures.js";
import { limitsOf } from "../../core/runs/limits.js";
import { readOwnFile } from "../../os/files.js";
import type { Home } from "../../os/home.js";
import { redactionWarning } from "../../os/redactor.js";
import { isoTime } from "../../os/time.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { workProgress } from "../views/checklist.js";
import { logFile, stdoutFile } from "./log.js";

// Rows, as the contract shows them.

export function runView({ store, home }: Runtime, run: RunRow): Run {
  const steps = store.keys.summariesOf(run.id);
  return {
    id: run.id,
    path: run.path,
    ref: `/${run.path}`,
    name: nameOf(directoryOf(run.path)),
    loop: run.loop,
    status: run.status,
    exit_code: run.exit_code,
    error: failureOf(run),
    command: run.command,
    cwd: run.cwd,
    parent_id: run.parent_id,
    parent_path: store.nodes.parentOf(run)?.path ?? null,
    log: logFile(home, run),
    limits: limitsOf(store, run),
    executions: run.execution,
    step_count: steps.length,
    steps_completed: steps.filter((step) => step.status === "completed").length,
    checklist: workProgress(store.checklist.within(run.path)),
    unread_messages: store.inputs.countUnreadIn(run.id),
    agent_count: store.agents.descendantsOf(run.id).length,
    usage: usageOfTree(store, run),
    due_at: isoTime(run.due_at),
    created_at: isoTime(run.created_at),
    started_at: isoTime(run.started_at),
    stopped_at: isoTime(run.stopped_at),
  };
}

/** The run as it is now, with its steps and its result. */
export function runReport({ runtime, warn }: Call, id: string, { replayed = false } = {}): RunReport {
  const { store, home } = runtime;
  return store.db.snapshot(() => {
    const run = store.runs.get(id);
    const steps = store.keys.summariesOf(id).map(
      ({ execution, error, ...step }, index): Step => ({
        number: index + 1,
        ...step,
        reached: execution === run.execution,
        error: JSON.parse(error ?? "null"),
      }),
    );
    const stdout = isAtRest(run) ? readOwnFile(stdoutFile(home, run, run.execution)) : null;
    if (stdout !== null && run.redacted.length > 0) warn(redactionWarning(run.redacted));
    return { run: runView(runtime, run), steps, stdout, replayed };
  });
}

/** Whether it has halted, and its processes are gone. */
export function isAtRest({ status, launch }: RunRow): boolean {
  return status !== "queued" && launch === null;
}

export function loopView(runtime: Runtime, loop: LoopRow): Loop {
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
