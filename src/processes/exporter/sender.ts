import type { SpanExporter } from "@opentelemetry/sdk-trace";
import { collectorIn, otlpSetting } from "../../config/collector.js";
import { messageOf, systemCode } from "../../contract/errors.js";
import type { Span } from "../../contract/span.js";
import type { Environment } from "../../os/environment.js";
import { settlesWithin } from "../../os/time.js";
import { toReadable } from "../../services/traces/otlp.js";

const DEFAULT_TIMEOUT_MS = 10_000;
/** Shorter than the exporter's lease, so that no second exporter starts during a request. */
const MAX_TIMEOUT_MS = 30_000;
/** The packages may begin a last try just before their timeout, and its failure says more than ours. */
const LAST_TRY_MS = 2000;
/** Far below the 4 MB that the stricter collectors take. */
const REQUEST_CHARS = 500_000;

/** Resolves to why the collector didn't take the spans, or to null if it did. */
export type Send = (spans: Span[]) => Promise<string | null>;

/** The packages read the endpoint, headers, compression and certificates from this process's environment. */
export async function createSender(env: Environment): Promise<Send> {
  const collector = collectorIn(env);
  if (!collector || "problem" in collector) return async () => "its settings are gone";
  const asked = Number(otlpSetting(env, "TIMEOUT"));
  const timeoutMillis = asked > 0 ? Math.min(asked, MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS;
  const { OTLPTraceExporter } =
    collector.protocol === "http/json"
      ? await import("@opentelemetry/exporter-trace-otlp-http")
      : await import("@opentelemetry/exporter-trace-otlp-proto");
  const exporter: SpanExporter = new OTLPTraceExporter({ timeoutMillis });
  return async (spans) => {
    const sent = new Promise<string | null>((resolve) => {
      exporter.export(toReadable(spans), ({ error }) => resolve(error ? reasonOf(error) : null));
    }).catch(reasonOf);
    // The packages' own timeout is of silence, so a collector that trickles its reply would outlast it.
    return (await settlesWithin(sent, timeoutMillis + LAST_TRY_MS)) ? sent : `no answer within ${timeoutMillis} ms`;
  };
}

export function splitIntoRequests(spans: Span[]): Span[][] {
  const requests: Span[][] = [];
  let room = 0;
  for (const span of spans) {
    const size = JSON.stringify(span).length;
    if (size > room) {
      requests.push([]);
      room = REQUEST_CHARS;
    }
    requests.at(-1)?.push(span);
    room -= size;
  }
  return requests;
}

/** This goes into the store, so it holds nothing of the collector's reply, which may quote a header. */
function reasonOf(thrown: unknown): string {
  const code = systemCode(thrown);
  if (code === undefined) return messageOf(thrown);
  return /^\d+$/.test(code) ? `HTTP ${code}` : code;
}
