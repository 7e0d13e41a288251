import { OrcrError } from "../../contract/errors.js";
import type { LoopRow } from "../../store/loops.js";
import type { RunRow } from "../../store/runs.js";
import type { StoreReader } from "../../store/store.js";
import { vaultFile } from "../../store/vault.js";
import { hookDepthOf } from "../hooks/depth.js";
import type { Caller } from "../rights/caller.js";
import { requireCallerLive } from "../rights/lineage.js";
import { refuseUnderScript } from "../rights/rights.js";
import { findEnvironment, type SavedEnvironment, savedVariables, saveEnvironment } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";
import { createRun, haltRun } from "./lifecycle.js";

// A loop starts a run at each of its times. Its caller works out those times and its `dataDir`, and passes them in.

export type NewLoop = Omit<LoopRow, "id" | "status" | "skipped" | "created_at" | "hook_depth">;

/** It may take the name of a loop that has ended. */
export function createLoop(
  tx: Tx,
  { caller, loop, environment }: { caller: Caller; loop: NewLoop; environment: SavedEnvironment },
): LoopRow {
  const { loops } = tx.store;
  requireCallerLive(tx, caller.node);
  const namesake = loops.named(loop.name);
  if (namesake && namesake.status !== "ended") {
    throw new OrcrError("path_in_use", `There is already a loop named ${loop.name}.`, {
      hint: `Pick another name, or first: orcr loop rm ${loop.name}`,
      details: { path: loop.name, id: namesake.id },
    });
  }
  if (namesake) loops.remove(namesake.id);
  const id = tx.newId();
  loops.insert({ ...loop, id, status: "active", created_at: tx.now, hook_depth: hookDepthOf(tx, caller) });
  saveEnvironment(tx, vaultFile("loops", id), environment);
  return loops.get(id);
}

export type LoopChange = { to: "paused" | "removed" } | { to: "active"; next_at: number | null };

export function changeLoop(tx: Tx, { id, change }: { id: string; change: LoopChange }): LoopRow {
  const { loops, runs } = tx.store;
  const loop = loops.get(id);
  if (change.to !== "removed") requireNotEnded(loop);
  if (change.to === "active") return loop.status === "paused" ? scheduleLoop(tx, loop, change.next_at) : loop;
  // A queued run that has been resumed has work to lose, so it keeps its place.
  for (const run of runs.list({ loop: loop.name, statuses: ["queued"] }))
    if (run.execution === 0) haltRun(tx, run, "Stopped");
  if (change.to === "paused") return loops.update(loop, { status: "paused", next_at: null });
  const ended = scheduleLoop(tx, loop, null);
  loops.remove(id);
  return ended;
}

/** Starts a run apart from the schedule, under the same rule for overlaps. */
export function startLoopRun(tx: Tx, { caller, id, dataDir }: { caller: Caller; id: string; dataDir: string }): RunRow {
  const loop = tx.store.loops.get(id);
  requireCallerLive(tx, caller.node);
  requireNotEnded(loop);
  const other = runInTheWay(tx, loop);
  if (!other) return queueRun(tx, { ...loop, hook_depth: hookDepthOf(tx, caller) }, null, dataDir);
  throw new OrcrError(
    "invalid_state",
    `The loop ${loop.name} already has the run ${other.path}, which is ${other.status}.`,
    {
      hint: `Wait for it with \`orcr workflow wait /${other.path}\`, or end it with \`orcr loop run stop ${loop.name}\`.`,
      retryable: true,
      details: { status: other.status },
    },
  );
}

/** Starts one run for each of these loops, however many of its times have passed. */
export function fireLoops(
  tx: Tx,
  { due }: { due: { seen: LoopRow; next_at: number | null; dataDir: string }[] },
): RunRow[] {
  return due.flatMap(({ seen, next_at, dataDir }) => {
    const loop = tx.store.loops.find(seen.id);
    // Another tick has fired it, or it was paused.
    if (!loop || loop.next_at !== seen.next_at) return [];
    // A single time has no next one to make up for it, so it waits its turn.
    const skip = loop.cron !== null && runInTheWay(tx, loop) !== null;
    const run = skip ? [] : queueRun(tx, loop, loop.next_at, dataDir);
    scheduleLoop(tx, tx.store.loops.update(loop, { skipped: loop.skipped + Number(skip) }), next_at);
    return run;
  });
}

/** With no time left the loop ends. */
function scheduleLoop({ store }: Tx, loop: LoopRow, next_at: number | null): LoopRow {
  if (next_at === null) store.vault.remove(vaultFile("loops", loop.id));
  return store.loops.update(loop, { next_at, status: next_at === null ? "ended" : "active" });
}

/** The run that leaves no room for another. A queue holds one, so that a slow run is never followed by a burst. */
function runInTheWay({ store }: Tx, { name, overlap }: LoopRow): RunRow | null {
  return store.runs.list({ loop: name, statuses: overlap === "skip" ? ["queued", "running"] : ["queued"] })[0] ?? null;
}

function queueRun(tx: Tx, loop: LoopRow, due_at: number | null, loopDataDir: string): RunRow {
  const { name, command, cwd, env_file, limits, hook_depth } = loop;
  const origin = { environment: findEnvironment(tx.store, vaultFile("loops", loop.id)), traceparent: null, hook_depth };
  const fields = { loop: name, due_at, command, cwd, env_file };
  return createRun(tx, null, { directory: name, fields, limits, origin, detached: false, loopDataDir });
}

function requireNotEnded({ name, status }: LoopRow): void {
  if (status !== "ended") return;
  throw new OrcrError("invalid_state", `The loop ${name} has ended.`, {
    hint: "Create it again, which may use the same name.",
    details: { status },
  });
}

/** A loop's runs have the loop's environment, whoever starts them. */
export function requireSameScripting(store: StoreReader, caller: Caller, loop: LoopRow): void {
  if (caller.mockScript && !savedVariables(store, vaultFile("loops", loop.id)).ORCR_MOCK_SCRIPT)
    refuseUnderScript(caller, `run the loop ${loop.name}, which was created without it`);
}
