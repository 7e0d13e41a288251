import { SpanKind, SpanStatusCode, TraceFlags } from "@opentelemetry/api";
import { hrTimeDuration, millisToHrTime } from "@opentelemetry/core";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import type { Span } from "../../contract/span.js";
import { orcrVersion } from "../../os/processes/programs.js";

/**
 * The spans that have ended, as OpenTelemetry's exporters and serialisers take them. The SDK's tracer is of no use
 * here: it draws its own ids, and these were drawn by other processes.
 */
export function toReadable(spans: Span[]): ReadableSpan[] {
  const version = orcrVersion();
  const resource = defaultResource()
    .merge(resourceFromAttributes({ "service.name": "orcr" }))
    .merge(detectResources({ detectors: [envDetector] }));
  const time = (iso: string): ReadableSpan["startTime"] => millisToHrTime(Date.parse(iso));
  return spans.flatMap((span) => {
    if (span.end_time === null) return [];
    const context = { traceId: span.trace_id, spanId: span.span_id, traceFlags: TraceFlags.SAMPLED };
    const [startTime, endTime] = [time(span.start_time), time(span.end_time)];
    return {
      name: span.name,
      kind: span.kind === "client" ? SpanKind.CLIENT : SpanKind.INTERNAL,
      spanContext: () => context,
      parentSpanContext: span.parent_span_id === null ? undefined : { ...context, spanId: span.parent_span_id },
      startTime,
      endTime,
      duration: hrTimeDuration(startTime, endTime),
      ended: true,
      status: {
        code: span.status === "error" ? SpanStatusCode.ERROR : SpanStatusCode.UNSET,
        message: span.status_message ?? undefined,
      },
      attributes: span.attributes,
      events: span.events.map((event) => ({ ...event, time: time(event.time) })),
      links: [],
      resource,
      instrumentationScope: { name: "orcr", version },
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    };
  });
}

/** The body of an OTLP/HTTP request in JSON. */
export async function toOtlpRequest(spans: Span[]): Promise<{ resourceSpans: unknown[] }> {
  const { JsonTraceSerializer } = await import("@opentelemetry/otlp-transformer");
  return JSON.parse(new TextDecoder().decode(JsonTraceSerializer.serializeRequest(toReadable(spans))));
}
