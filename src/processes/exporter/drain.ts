import type { Span } from "../../contract/span.js";
import { endLease, renewLease } from "../../core/tracing/exports.js";
import type { Tx } from "../../core/transaction/tx.js";
import { transition } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import { spansOf } from "../../services/traces/spans.js";
import type { SpanRow } from "../../store/spans.js";
import { type Send, splitIntoRequests } from "./sender.js";

const TURNS_AT_ONCE = 200;

/**
 * Sends a collector's spans until none is ready. Each is taken off the queue before it is sent, so none is sent twice
 * and a dead collector builds up no backlog.
 */
export async function drain(runtime: Runtime, collector: string, send: Send, content: boolean): Promise<void> {
  const { db, spans } = runtime.store;
  while (transition(runtime, (tx) => holdOn(tx, collector))) {
    // Read outside the write lock, since a turn may have tens of thousands of events.
    const { rows, requests } = db.snapshot(() => {
      const rows = spans.readyFor(collector, TURNS_AT_ONCE);
      return { rows, requests: splitIntoRequests(rows.flatMap((row) => spansOf(runtime, row, content))) };
    });
    transition(runtime, () => {
      for (const row of rows) spans.update(row, { collector: null });
    });
    for (const [at, request] of requests.entries()) {
      transition(runtime, (tx) => renewLease(tx, collector));
      const reason = await send(request);
      if (reason === null) continue;
      const lost = new Set(requests.slice(at).flatMap((unsent) => unsent.map(rowOf)));
      transition(runtime, (tx) => {
        for (const row of rows) if (lost.has(row.span_id)) tellOfLoss(tx, row, reason);
      });
      // Each further request would take as long to fail.
      break;
    }
  }
}

/** Gives the lease up in the very transaction that finds nothing ready, so that no span is left waiting. */
function holdOn(tx: Tx, collector: string): boolean {
  const wanted = tx.store.spans.readyFor(collector, 1).length > 0;
  if (!wanted) endLease(tx, collector);
  return wanted;
}

/** The span id of the row that a span was made from. */
function rowOf(span: Span): string | null {
  return span.attributes["gen_ai.operation.name"] === "execute_tool" ? span.parent_span_id : span.span_id;
}

function tellOfLoss({ store, now }: Tx, { turn_id }: SpanRow, reason: string): void {
  const turn = turn_id === null ? null : store.turns.find(turn_id);
  const message = `The collector did not get all the spans of this turn: ${reason}.`;
  if (turn) store.events.append(turn.agent_id, turn.number, now, { type: "notice", data: { message } });
}
