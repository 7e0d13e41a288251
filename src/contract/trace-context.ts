/** What a W3C `traceparent` says. */
export interface TraceContext {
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
