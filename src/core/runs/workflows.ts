import { OrcrError } from "../../contract/errors.js";
import { joinPath } from "../../contract/path.js";
import type { RunLimits, RunStatus } from "../../contract/run.js";
import type { RunRow } from "../../store/runs.js";
import type { StoreReader } from "../../store/store.js";
import { vaultFile } from "../../store/vault.js";
import { hookDepthOf } from "../hooks/depth.js";
import { type Key, lookUpKey, recordKey } from "../keys/keys.js";
import type { Caller } from "../rights/caller.js";
import { requireCallerLive } from "../rights/lineage.js";
import { refuseUnderScript } from "../rights/rights.js";
import { findEnvironment, type SavedEnvironment } from "../secrets/environment.js";
import type { Move } from "../states/move.js";
import { RUN_MOVES } from "../states/run.js";
import type { Tx } from "../transaction/tx.js";
import { cannotResume, createRun, haltRun, requeueRun } from "./lifecycle.js";
import { requireSameScripting } from "./loops.js";
import { releaseAgents } from "./ownership.js";

// What a caller asks of a run.

interface RunRequest {
  caller: Caller;
  workflow: { name: string; command: string[]; cwd: string; limits: RunLimits; detach: boolean };
  environment: SavedEnvironment;
  key: Key | null;
}

/** A key, or being a step of another run, leads to the earlier run: it is joined, replayed or resumed. */
export function startRun(
  tx: Tx,
  { caller, workflow, environment, key }: RunRequest,
): { run: RunRow; replayed: boolean } {
  const { name, command, cwd, limits, detach: detached } = workflow;
  const origin = { environment, traceparent: caller.traceparent, hook_depth: hookDepthOf(tx, caller) };
  requireCallerLive(tx, caller.node);
  const earlier = runOfKey(tx.store, key);
  const replayed = earlier !== null && ["queued", "running", "completed"].includes(earlier.status);
  if (earlier && !replayed) requeueRun(tx, earlier, limits, origin);
  const directory = joinPath(caller.scope, name);
  const { id } =
    earlier ?? createRun(tx, caller.node, { directory, fields: { command, cwd }, limits, origin, detached });
  recordKey(tx, key, { node_id: id });
  return { run: tx.store.runs.get(id), replayed };
}

export function runOfKey(store: StoreReader, key: Key | null): RunRow | null {
  return store.runs.find(lookUpKey(store, key)?.node_id ?? null);
}

/** A loop's run goes on with the loop's environment, and any other with the caller's. */
export function resumeRun(
  tx: Tx,
  { caller, id, limits, environment }: { caller: Caller; id: string; limits: RunLimits; environment: SavedEnvironment },
): void {
  requireCallerLive(tx, caller.node);
  const run = tx.store.runs.get(id);
  if (run.status === "stopped") throw cannotResume(run, "Start a new run. Next time, pause it instead.");
  const loop = run.loop === null ? null : tx.store.loops.named(run.loop);
  if (loop) requireSameScripting(tx.store, caller, loop);
  if (caller.mockScript && tx.store.agents.descendantsOf(id).some(({ settings }) => !settings.mock_script))
    refuseUnderScript(caller, `resume ${run.path}, whose agents were started without it`);
  const loops = loop && findEnvironment(tx.store, vaultFile("loops", loop.id));
  requeueRun(tx, run, limits, {
    environment: loops ?? environment,
    traceparent: caller.traceparent,
    hook_depth: hookDepthOf(tx, caller),
  });
}

/** Pausing or stopping a run twice succeeds twice. */
export function haltRuns(tx: Tx, { ids, move }: { ids: string[]; move: "Paused" | "Stopped" }): RunRow[] {
  return ids.map((id) => {
    const run = tx.store.runs.get(id);
    const { from, to }: Move<RunStatus> = RUN_MOVES[move];
    if (run.status === to) return run;
    if (!from.includes(run.status)) {
      throw new OrcrError("invalid_state", `The run ${run.path} is already over: it is ${run.status}.`, {
        hint: `See how it went: orcr workflow inspect /${run.path}`,
        details: { status: run.status },
      });
    }
    const halted = haltRun(tx, run, move);
    if (halted.launch === null) releaseAgents(tx, halted);
    return halted;
  });
}

/** The verb that set the run going has been signalled. */
export function pauseIfActive(tx: Tx, { id }: { id: string }): void {
  const run = tx.store.runs.get(id);
  if (run.status === "queued" || run.status === "running") haltRun(tx, run, "Paused");
}
