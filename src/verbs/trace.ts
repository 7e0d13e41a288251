import { z } from "zod/v3";
import { type ResultKind, resultKind } from "../contract/envelope.js";
import { type Span, spanSchema } from "../contract/span.js";
import { matchRun } from "../services/runs/targets.js";
import type { Call } from "../services/runtime/call.js";
import { spansOfTrees } from "../services/traces/spans.js";
import { matchTarget, resolveTargets } from "../services/views/targets.js";
import type { NodeRow } from "../store/nodes.js";
import { text, toggle } from "./shared/inputs.js";
import { defineVerb, type Report, TARGET_ERRORS } from "./shared/verb.js";

type Result = { spans: Span[] } | { resourceSpans: unknown[] };

const traceResult = resultKind("trace", () => z.object({ spans: z.array(spanSchema) }));
const otlpResult = resultKind("otlp", () =>
  z.object({ resourceSpans: z.array(z.unknown()) }).describe("An OTLP request, in that protocol's own spelling."),
);

export default defineVerb({
  summary: "Show the tree of a run or an agent as OpenTelemetry spans.",
  details:
    "A turn's span is under the turn or run that started it, and its tool calls are under it. They are read from " +
    "the store, so no collector is needed. With OTEL_EXPORTER_OTLP_ENDPOINT set, the same spans are also sent " +
    "there as turns end.",
  examples: [
    ["See where the time went", "orcr trace review/auth | jq '.result.spans[] | {name, start_time, end_time}'"],
    ["Save it for a viewer", "orcr trace review/auth --otlp | jq .result > trace.json"],
  ],
  input: {
    target: text.describe(
      "A run or an agent, by path or UUID; a workflow's name, for its newest run; or a pattern of agents.",
    ),
    content: toggle.describe("Include prompts, answers, error messages, and the input and output of tools."),
    otlp: toggle.describe("Give the spans that have ended as the body of an OTLP/HTTP request."),
  },
  positionals: ["target"],
  results: [traceResult, otlpResult] as ResultKind<Result>[],
  errors: TARGET_ERRORS,
  async run(input, context): Promise<Report<Result>> {
    const call = await context.connect();
    const spans = spansOfTrees(call.runtime, rootsOf(call, input.target), input.content ?? false);
    if (!input.otlp) return { result: { spans } };
    return { kind: otlpResult.kind, result: await (await import("../services/traces/otlp.js")).toOtlpRequest(spans) };
  },
});

/** Agents come first, since a run whose workflow shares a name with one can still be named by its path. */
function rootsOf(call: Call, target: string): NodeRow[] {
  const run = matchTarget(call, target).length === 0 && matchRun(call, target);
  return run ? [run] : resolveTargets(call, [target]);
}
