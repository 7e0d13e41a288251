import { directoryOf } from "../../contract/path.js";
import type { Span } from "../../contract/span.js";
import { isoTime } from "../../os/time.js";
import type { NodeRow } from "../../store/nodes.js";
import type { SpanRow } from "../../store/spans.js";
import { matchRunUnlessAgent } from "../runs/targets.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { resolveTargets } from "../views/targets.js";
import { known } from "./tool-spans.js";
import { type SpanBase, turnSpans } from "./turn-span.js";

/** The spans of the target run or agents, and of their descendants. A span comes after its parent. */
export function traceOf(call: Call, target: string, content: boolean): Span[] {
  const { runtime } = call;
  const run = matchRunUnlessAgent(call, target);
  const roots = run ? [run] : resolveTargets(call, [target]);
  const { db, nodes, spans } = runtime.store;
  return db.snapshot(() => {
    const ids = new Set(roots.flatMap((root) => [root, ...nodes.descendantsOf(root.id)]).map(({ id }) => id));
    return [...ids]
      .flatMap((id) => spans.allOf(id))
      .sort((a, b) => a.id - b.id)
      .flatMap((row) => spansOf(runtime, row, content));
  });
}

/** With `content` they hold prompts, answers, error messages, and the input and output of tools. */
export function spansOf(runtime: Runtime, row: SpanRow, content: boolean): Span[] {
  const { nodes, turns } = runtime.store;
  const base: SpanBase = {
    trace_id: row.trace_id,
    span_id: row.span_id,
    parent_span_id: row.parent_span_id,
    status: row.error_code ? "error" : "unset",
    status_message: null,
    start_time: isoTime(row.started_at),
    // The clock may have been set back.
    end_time: isoTime(row.ended_at && Math.max(row.ended_at, row.started_at)),
    attributes: known({ "error.type": row.error_code }),
  };
  if (row.turn_id !== null) return turnSpans(runtime, base, turns.get(row.turn_id), content);
  return [runSpan(base, nodes.get(row.node_id), row.status ?? "running")];
}

function runSpan(base: SpanBase, run: NodeRow, status: string): Span {
  const workflow = directoryOf(run.path);
  return {
    name: `invoke_workflow ${workflow}`,
    kind: "internal",
    ...base,
    attributes: {
      "gen_ai.operation.name": "invoke_workflow",
      "gen_ai.workflow.name": workflow,
      "orcr.run.id": run.id,
      "orcr.run.path": run.path,
      "orcr.run.status": status,
      ...base.attributes,
    },
    events: [],
  };
}
