import type { Span } from "../../contract/span.js";
import { processEnvironment } from "../../os/environment.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { spansOf } from "../../services/traces/spans.js";
import { createSender, splitIntoRequests } from "./sender.js";

const TURNS_AT_ONCE = 200;
/** `true`, or one of the modes by which other instrumentations put content on spans. */
const CAPTURING = /^\s*(true|span_only|span_and_event)\s*$/i;

/**
 * Sends a collector's spans until none is ready. Each is taken off the queue before it is sent, so none is sent twice
 * and a dead collector builds up no backlog.
 */
async function main(collector: string): Promise<void> {
  const env = processEnvironment();
  const content = CAPTURING.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "");
  const runtime = new Runtime(env);
  const send = await createSender(env);
  const { db, spans } = runtime.store;
  while (!dispatch(runtime, { type: "ExporterIdle", collector })) {
    // Read outside the write lock, since a turn may have tens of thousands of events.
    const { rows, requests } = db.snapshot(() => {
      const rows = spans.readyFor(collector, TURNS_AT_ONCE);
      return { rows, requests: splitIntoRequests(rows.flatMap((row) => spansOf(runtime, row, content))) };
    });
    dispatch(runtime, { type: "ExporterSending", collector, spans: rows });
    for (const [at, request] of requests.entries()) {
      if (at > 0) dispatch(runtime, { type: "ExporterSending", collector, spans: [] });
      const reason = await send(request);
      if (reason === null) continue;
      const lost = new Set(requests.slice(at).flatMap((unsent) => unsent.map(rowOf)));
      dispatch(runtime, { type: "SpansLost", spans: rows.filter((row) => lost.has(row.span_id)), reason });
      // Each further request would take as long to fail.
      break;
    }
  }
}

/** The span id of the row that a span was made from. */
function rowOf(span: Span): string | null {
  return span.attributes["gen_ai.operation.name"] === "execute_tool" ? span.parent_span_id : span.span_id;
}

// Exiting drops any request that was given up on. If the store fails, the lease runs out and a tick tries again.
void main(process.argv[2] ?? "").finally(() => process.exit());
