import { collectorIn, isSampled } from "../../config/collector.js";
import type { Failure } from "../../contract/errors.js";
import { formatTraceparent, parseTraceparent } from "../../contract/trace-context.js";
import type { Environment } from "../../os/environment.js";
import { sha256 } from "../../os/hash.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { savedVariables } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";
import { requestExport, saveCollector } from "./exports.js";

// A turn, or an execution of a run's command, gets its place in a trace when it is requested, collector or not.

/** The node's environment file must be written by now: it says where the span will be sent. */
export function openSpan(tx: Tx, nodeId: string, traceparent: string | null, turnId: number | null = null): void {
  const env = savedVariables(tx.store, nodeId);
  const parent = parseTraceparent(traceparent ?? "");
  const trace_id = parent?.trace_id ?? sha256(tx.newId()).slice(0, 32);
  const sampled = isSampled(env, trace_id, parent);
  const collector = sampled ? collectorIn(env) : null;
  tx.store.spans.insert({
    node_id: nodeId,
    turn_id: turnId,
    trace_id,
    span_id: sha256(tx.newId()).slice(0, 16),
    parent_span_id: parent?.span_id ?? null,
    sampled,
    collector: collector && "protocol" in collector ? saveCollector(tx, env) : null,
    started_at: tx.now,
  });
}

/** Does nothing if the node has no open span. */
export function closeSpan(tx: Tx, nodeId: string, { status, error }: { status: string; error: Failure | null }): void {
  const span = tx.store.spans.newestOf(nodeId);
  if (!span || span.ended_at !== null) return;
  tx.store.spans.update(span, { ended_at: tx.now, status, error_code: error?.code ?? null });
  if (span.collector !== null) requestExport(tx, span.collector);
}

export function traceparentOfTurn(store: StoreReader, turn: TurnRow): string | null {
  const span = store.spans.ofTurn(turn);
  return span && formatTraceparent(span);
}

/** Puts the spans of a provider, a command or their tools under the node's, if that is going to be sent. */
export function traceEnvironment(store: StoreReader, nodeId: string): Environment {
  const span = store.spans.newestOf(nodeId);
  return span?.collector ? { TRACEPARENT: formatTraceparent(span) } : {};
}
