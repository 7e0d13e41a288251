import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { joinPath, newPath } from "../../contract/path.js";
import type { RunLimits, RunStatus } from "../../contract/run.js";
import type { NodeRow } from "../../store/nodes.js";
import type { RunRow } from "../../store/runs.js";
import { createNode, type NewNode } from "../requests/create-node.js";
import { type SavedEnvironment, saveEnvironment } from "../secrets/environment.js";
import { closeSpan, openSpan } from "../tracing/spans.js";
import type { Tx } from "../transaction/tx.js";
import { endNode } from "../turns/settle.js";
import { failureOf } from "./failures.js";
import { setLimits } from "./limits.js";

// A run is queued, begins an execution, is halted with a status, and is closed once nothing of it is left working.
// Resuming queues it again.

/** What an execution has from whoever asked for it. */
export interface Origin {
  /** Null if it is lost, which fails the execution with that reason. */
  environment: SavedEnvironment | null;
  /** The span that it goes under. */
  traceparent: string | null;
}

interface NewRun extends Pick<NewNode, "detached" | "loopDataDir"> {
  /** Its workflow's or its loop's path. */
  directory: string;
  fields: Pick<RunRow, "command" | "cwd"> & Partial<Pick<RunRow, "loop" | "due_at" | "env_file">>;
  limits: RunLimits;
  origin: Origin;
}

export function createRun(
  tx: Tx,
  parent: NodeRow | null,
  { directory, fields, limits, origin, ...node }: NewRun,
): RunRow {
  const id = randomUUID();
  let path: string;
  // Keys belong to a path, so no run may have an earlier one's.
  do path = newPath(joinPath(directory, "r{rand}"));
  while (tx.store.agents.pathsUnder(path).length > 0);
  createNode(tx, parent, { ...node, id, kind: "run", path, budgetIds: [] });
  tx.store.runs.insert({ ...fields, id, status: "queued" });
  setLimits(tx, tx.store.runs.get(id), limits);
  recordOrigin(tx, id, origin);
  return tx.store.runs.get(id);
}

export function requeueRun(tx: Tx, run: RunRow, origin: Origin): void {
  tx.store.nodes.update(run, { ended_at: null });
  tx.store.runs.update(run, { status: "queued", exit_code: null, error: null, stopped_at: null });
  // What an earlier execution received is news again to `agent wait --new`.
  tx.store.receipts.forget(run.id);
  recordOrigin(tx, run.id, origin);
}

function recordOrigin(tx: Tx, id: string, { environment, traceparent }: Origin): void {
  if (environment) saveEnvironment(tx, id, environment);
  openSpan(tx, id, traceparent);
}

export function beginExecution(tx: Tx, run: RunRow): void {
  const launch = { launch: randomUUID(), launches: 0, launched_at: null, pid: null };
  tx.store.runs.update(run, { ...launch, status: "running", execution: run.execution + 1, started_at: tx.now });
}

export type Halt = { status: Exclude<RunStatus, "queued" | "running"> } & Partial<Pick<RunRow, "exit_code" | "error">>;

/** Records why the run stops. Its supervisor, if it has one, then stops its command and its agents. */
export function haltRun(tx: Tx, run: RunRow, halt: Halt): void {
  tx.store.runs.update(run, { error: null, ...halt, stopped_at: run.stopped_at ?? tx.now });
  if (halt.status !== "paused" && run.ended_at === null) endNode(tx, run);
  if (run.launch === null) closeExecution(tx, run);
}

export function closeExecution(tx: Tx, run: RunRow): void {
  if (run.launch !== null) {
    rmSync(tx.home.lockFile(run.launch), { force: true });
    tx.discards.push(tx.home.stderrFile(run.launch));
  }
  tx.store.runs.update(run, { launch: null, pid: null });
  closeSpan(tx, run.id, { status: run.status, error: failureOf(run) });
}
