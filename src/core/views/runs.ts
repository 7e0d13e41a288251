import { directoryOf, nameOf } from "../../contract/path.js";
import type { Run, Step } from "../../contract/run.js";
import { sumUsage } from "../../contract/usage.js";
import { isoTime } from "../../os/time.js";
import type { RunRow } from "../../store/runs.js";
import { failureOf } from "../failures/run.js";
import { limitsOf } from "../limits/runs.js";
import { workProgress } from "./checklist.js";
import type { Source } from "./source.js";

// Rows, as the contract shows them.

export function runView({ store, home }: Source, run: RunRow): Run {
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
    log: home.logFile(run),
    limits: limitsOf(store, run),
    executions: run.execution,
    step_count: steps.length,
    steps_completed: steps.filter((step) => step.status === "completed").length,
    checklist: workProgress(store.checklist.within(run.path)),
    unread_messages: store.inputs.countUnreadIn(run.id),
    agent_count: store.nodes.countAgentsBelow(run.id),
    usage: sumUsage(store.turns.usagesBelow(run.id)),
    due_at: isoTime(run.due_at),
    created_at: isoTime(run.created_at),
    started_at: isoTime(run.started_at),
    stopped_at: isoTime(run.stopped_at),
  };
}

export function stepViews({ store }: Source, run: RunRow): Step[] {
  return store.keys.summariesOf(run.id).map(({ execution, error, ...step }, index) => ({
    number: index + 1,
    ...step,
    reached: execution === run.execution,
    error: JSON.parse(error ?? "null"),
  }));
}
