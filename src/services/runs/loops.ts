import type { ReportOf } from "../../contract/envelope.js";
import type { loopResult } from "../../contract/loop.js";
import { requireCallerLive } from "../../core/rights/lineage.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { type LoopChange, type NewLoop, requireSameScripting } from "../../core/runs/loops.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import type { Call } from "../runtime/call.js";
import { environmentToPass } from "../runtime/caller.js";
import { dispatch } from "../runtime/dispatch.js";
import { makeHomeDirectory, type Runtime } from "../runtime/runtime.js";
import { workingDirectory } from "../start/cwd.js";
import { resolveLoop } from "../targets/runs.js";
import { requireRunnable } from "./programs.js";
import { loopDataDir, loopView } from "./views.js";

// The cron library loads only when a time has to be worked out.

export async function addLoop(
  call: Call,
  fields: Omit<NewLoop, "cwd" | "next_at">,
  givenCwd?: string,
): ReportOf<typeof loopResult> {
  const { runtime, caller, env } = call;
  requireUnconfined(caller, "schedule a command");
  const cwd = workingDirectory(call, givenCwd);
  const fresh = fields.env_file === null ? {} : await (await import("./env-file.js")).readEnvFile(fields.env_file);
  requireRunnable(fields.command, cwd, { ...env, ...fresh });
  const loop = { ...fields, cwd, next_at: (await import("./schedule.js")).nextTime(fields, Date.now()) };
  requireCallerLive(runtime, caller.node);
  makeHomeDirectory(runtime, loopDataDir(runtime.home, fields));
  const created = dispatch(runtime, { type: "LoopCreated", caller, loop, environment: environmentToPass(call, {}) });
  if ((await (await import("../schedulers/index.js")).installedScheduler(env)) === null)
    call.warn(
      "After a restart, loops wait for the next orcr command. To have them go on by themselves: orcr tick --install",
    );
  return { result: { loop: loopView(runtime, created) } };
}

/** Resuming skips the cron times that passed during the pause. A `--once-at` time that has passed still fires. */
export async function setLoop(call: Call, name: string, to: LoopChange["to"]): ReportOf<typeof loopResult> {
  const loop = loopToChange(call, name);
  if (to === "active") requireSameScripting(call.runtime.store, call.caller, loop);
  const change = to === "active" ? { to, next_at: (await import("./schedule.js")).nextTime(loop, Date.now()) } : { to };
  const changed = dispatch(call.runtime, { type: "LoopChanged", id: loop.id, change });
  return { result: { loop: loopView(call.runtime, changed) } };
}

export function runLoopNow(call: Call, name: string): RunRow {
  const { runtime, caller } = call;
  const loop = loopToChange(call, name);
  requireSameScripting(runtime.store, caller, loop);
  if (call.scriptFault) throw call.scriptFault;
  return dispatch(runtime, { type: "LoopRunRequested", caller, id: loop.id, dataDir: loopDataDir(runtime.home, loop) });
}

export async function fireDueLoops(runtime: Runtime): Promise<RunRow[]> {
  const loops = runtime.store.loops.due(Date.now());
  if (loops.length === 0) return [];
  const { nextTime } = await import("./schedule.js");
  const due = loops.map((seen) => ({
    seen,
    next_at: seen.cron === null ? null : nextTime(seen, Date.now()),
    dataDir: loopDataDir(runtime.home, seen),
  }));
  return dispatch(runtime, { type: "LoopsDue", due });
}

function loopToChange(call: Call, name: string): LoopRow {
  requireUnconfined(call.caller, "change or run a loop");
  return resolveLoop(call, name);
}
