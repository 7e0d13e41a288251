import type { Environment } from "../os/environment.js";

/** What a W3C `traceparent` says. */
interface TraceContext {
  trace_id: string;
  span_id: string;
  sampled: boolean;
}

const TRACEPARENT = /^(?!ff)([\da-f]{2})-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(-.*)?$/;

/** Null for one that is malformed, which the standard has its reader ignore. */
export function parseTraceparent(text: string): TraceContext | null {
  const [, version, trace_id, span_id, flags = "", more] = TRACEPARENT.exec(text.trim().toLowerCase()) ?? [];
  if (!trace_id || !span_id || (version === "00" && more !== undefined)) return null;
  return { trace_id, span_id, sampled: (Number.parseInt(flags, 16) & 1) === 1 };
}

export function formatTraceparent({ trace_id, span_id, sampled }: TraceContext): string {
  return `00-${trace_id}-${span_id}-0${Number(sampled)}`;
}

/** What the sampler that OTEL_TRACES_SAMPLER names decides. One that needs a server counts as the default. */
export function isSampled(env: Environment, traceId: string, parent: TraceContext | null): boolean {
  const name = env.OTEL_TRACES_SAMPLER?.trim().toLowerCase() ?? "";
  const [, parentBased, rule] = /^(parentbased_)?(always_on|always_off|traceidratio)$/.exec(name) ?? [];
  if (parent && (parentBased || !rule)) return parent.sampled;
  if (rule !== "traceidratio") return rule !== "always_off";
  const ratio = Number.parseFloat(env.OTEL_TRACES_SAMPLER_ARG ?? "");
  // The right end of an id is its random part.
  return !(ratio >= 0 && ratio < 1) || Number.parseInt(traceId.slice(-8), 16) < ratio * 2 ** 32;
}
