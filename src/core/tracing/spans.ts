import { randomBytes } from "node:crypto";
import { collectorIn, isSampled, otlpSetting, telemetryVariables } from "../../config/collector.js";
import type { Failure } from "../../contract/errors.js";
import { formatTraceparent, parseTraceparent } from "../../contract/trace-context.js";
import type { Environment } from "../../os/environment.js";
import type { Call } from "../../services/runtime/call.js";
import type { Store } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { savedVariables } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";
import { requestExport, saveCollector } from "./exports.js";

// A turn, or an execution of a run's command, gets its place in a trace when it is requested, collector or not.

/** The node's environment file must be written by now: it says where the span will be sent. */
export function openSpan(tx: Tx, nodeId: string, traceparent: string | null, turnId: number | null = null): void {
  const env = savedVariables(tx.home, nodeId);
  const parent = parseTraceparent(traceparent ?? "");
  const trace_id = parent?.trace_id ?? randomBytes(16).toString("hex");
  const sampled = isSampled(env, trace_id, parent);
  const collector = sampled ? collectorIn(env) : null;
  tx.store.spans.insert({
    node_id: nodeId,
    turn_id: turnId,
    trace_id,
    span_id: randomBytes(8).toString("hex"),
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

/** What an agent or a run starts goes under its own span. Only the root caller's is in its environment. */
export function traceparentOfCaller({ runtime, caller, env }: Call): string | null {
  const own = caller.node && runtime.store.spans.newestOf(caller.node.id);
  const context = own ?? parseTraceparent(env.TRACEPARENT ?? "");
  return context && formatTraceparent(context);
}

export function traceparentOfTurn(store: Store, turn: TurnRow): string | null {
  const span = store.spans.ofTurn(turn);
  return span && formatTraceparent(span);
}

/** Puts the spans of a provider, a command or their tools under the node's, if that is going to be sent. */
export function traceEnvironment(store: Store, nodeId: string): Environment {
  const span = store.spans.newestOf(nodeId);
  return span?.collector ? { TRACEPARENT: formatTraceparent(span) } : {};
}

/**
 * The caller's environment, with the collector that its own turn reports to unless it names another: a provider may
 * hide those variables from its tools. Warns of settings that can't work, since no one hears from an exporter.
 */
export function withCollector({ runtime, caller, warn }: Call, env: Environment, explicit: Environment): Environment {
  const giver = otlpSetting({ ...env, ...explicit }, "ENDPOINT") ? null : caller.node;
  const whole = giver ? { ...telemetryVariables(savedVariables(runtime.home, giver.id)), ...env } : env;
  const collector = collectorIn({ ...whole, ...explicit });
  if (collector && "problem" in collector) warn(`No spans will be exported: ${collector.problem}.`);
  return whole;
}
