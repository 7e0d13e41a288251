import { OrcrError } from "../../contract/errors.js";
import { joinPath } from "../../contract/path.js";
import type { RunLimits } from "../../contract/run.js";
import type { NodeRow } from "../../store/nodes.js";
import type { RunRow } from "../../store/runs.js";
import { failureOf } from "../failures/run.js";
import { setLimits } from "../limits/runs.js";
import { createNode, drawPath, type NewNode } from "../requests/create-node.js";
import { type SavedEnvironment, saveEnvironment } from "../secrets/environment.js";
import { moveRun, type RunMove } from "../states/run.js";
import { closeSpan, openSpan } from "../tracing/spans.js";
import type { Tx } from "../transaction/tx.js";
import { endNode } from "../turns/settle.js";

// A run is queued, begins an execution of its command, is halted with a status, and is closed once nothing of it is left
// working. Resuming queues it again.

/** What an execution has from whoever asked for it. */
export interface Origin {
  /** Null if it is lost, which fails the execution with that reason. */
  environment: SavedEnvironment | null;
  /** The span that it goes under. */
  traceparent: string | null;
  hook_depth: number;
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
  const id = tx.newId();
  let path: string;
  // Keys are stored by path, so a run must not reuse the path of an earlier one.
  do path = drawPath(tx, joinPath(directory, "r{rand}"));
  while (tx.store.agents.paths({ prefix: path }).length > 0);
  createNode(tx, parent, { ...node, id, kind: "run", path, budgetIds: [] });
  tx.store.runs.insert({ ...fields, id, status: "queued" });
  return enqueue(tx, tx.store.runs.get(id), limits, origin);
}

export function requeueRun(tx: Tx, run: RunRow, limits: RunLimits, origin: Origin): void {
  if (run.status === "queued" || run.launch !== null)
    throw cannotResume(run, `Wait for it: orcr workflow wait /${run.path}`);
  tx.store.nodes.update(run, { ended_at: null });
  // What an earlier execution received is new again to `agent wait --new`.
  tx.store.receipts.forget(run.id);
  enqueue(tx, moveRun(tx, run.id, "Resumed", { exit_code: null, error: null, stopped_at: null }), limits, origin);
}

export function cannotResume({ path, status }: RunRow, hint: string): OrcrError {
  return new OrcrError("invalid_state", `The run ${path} is ${status}, so it can't be resumed now.`, {
    hint,
    details: { status },
  });
}

/** Records why the run stops. Its supervisor, if it has one, then stops its command and its agents. */
export function haltRun(
  tx: Tx,
  { id, stopped_at }: RunRow,
  move: RunMove,
  outcome: Partial<Pick<RunRow, "exit_code" | "error">> = {},
): RunRow {
  const moved = moveRun(tx, id, move, { error: null, ...outcome, stopped_at: stopped_at ?? tx.now });
  const run = move === "Paused" || moved.ended_at !== null ? moved : endNode(tx, moved);
  if (run.launch === null) closeExecution(tx, run);
  return run;
}

export function closeExecution(tx: Tx, run: RunRow): void {
  if (run.launch !== null)
    tx.effects.push({ type: "RemoveLock", token: run.launch }, { type: "RemoveStderr", token: run.launch });
  tx.store.runs.update(run, { launch: null, pid: null });
  closeSpan(tx, run.id, { status: run.status, error: failureOf(run) });
  if (run.launch !== null && run.loop !== null) {
    const next = tx.store.runs.list({ loop: run.loop, statuses: ["queued"] }).at(-1);
    if (next) beginExecution(tx, next);
  }
}

function enqueue(tx: Tx, run: RunRow, limits: RunLimits, { environment, traceparent, hook_depth }: Origin): RunRow {
  tx.store.runs.update(run, { hook_depth });
  setLimits(tx, run, limits);
  if (environment) saveEnvironment(tx, run.id, environment);
  openSpan(tx, run.id, traceparent);
  // A loop's runs take turns.
  if (run.loop === null || !tx.store.runs.supervised().some(({ loop }) => loop === run.loop)) beginExecution(tx, run);
  return tx.store.runs.get(run.id);
}

function beginExecution(tx: Tx, { id, execution }: RunRow): void {
  const token = tx.newId();
  const start = { launch: token, launches: 1, launched_at: tx.now, pid: null };
  moveRun(tx, id, "Began", { ...start, execution: execution + 1, started_at: tx.now });
  tx.effects.push({ type: "StartWorker", kind: "supervisor", token });
}
