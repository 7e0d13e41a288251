import { z } from "zod/v3";
import { type Report, type ResultKind, resultKind } from "../contract/envelope.js";
import { type Span, spanSchema } from "../contract/span.js";
import { traceOf } from "../services/traces/spans.js";
import { text, toggle } from "./shared/inputs.js";
import { defineVerb, TARGET_ERRORS } from "./shared/verb.js";

type Result = { spans: Span[] } | { resourceSpans: unknown[] };

const traceResult = resultKind("trace", () => ({ spans: z.array(spanSchema) }));
const otlpResult = {
  kind: "otlp",
  schema: z
    .object({ resourceSpans: z.array(z.unknown()) })
    .describe("An OTLP request, in that protocol's own spelling."),
};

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
  async run({ target, content = false, otlp }, context): Promise<Report<Result>> {
    const spans = traceOf(await context.connect(), target, content);
    if (!otlp) return { result: { spans } };
    return { kind: otlpResult.kind, result: await (await import("../services/traces/otlp.js")).toOtlpRequest(spans) };
  },
});
