import type { TraceContext } from "../contract/trace-context.js";
import { type Environment, filterEnvironment } from "../os/environment.js";

// Reads OpenTelemetry's standard variables for whether and where spans are sent.

const PROTOCOLS = ["http/json", "http/protobuf"] as const;
type Protocol = (typeof PROTOCOLS)[number];

/** Null if the environment doesn't ask for spans to be sent. */
export function collectorIn(env: Environment): { protocol: Protocol } | { problem: string } | null {
  const endpoint = otlpSetting(env, "ENDPOINT");
  const exporters = env.OTEL_TRACES_EXPORTER?.trim() || "otlp";
  if (!endpoint || /^\s*true\s*$/i.test(env.OTEL_SDK_DISABLED ?? "") || !/\botlp\b/i.test(exporters)) return null;
  // Given such a value, the exporter package would silently send to its default address.
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    return { problem: "the OTLP endpoint is no URL such as http://localhost:4318" };
  }
  const asked = otlpSetting(env, "PROTOCOL")?.toLowerCase() ?? "http/protobuf";
  const protocol = PROTOCOLS.find((known) => known === asked);
  if (protocol) return { protocol };
  return { problem: `orcr speaks only ${PROTOCOLS.join(" and ")}. Set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL to one` };
}

/** A setting for traces beats the one for all signals, and an empty one is unset. */
export function otlpSetting(env: Environment, name: string): string | undefined {
  return env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() || env[`OTEL_EXPORTER_OTLP_${name}`]?.trim() || undefined;
}

export function telemetryVariables(env: Environment): Environment {
  return filterEnvironment(env, (name) => name.startsWith("OTEL_"));
}

/** Whether OTEL_TRACES_SAMPLER keeps this trace. An unknown or remote sampler counts as `parentbased_always_on`. */
export function isSampled(env: Environment, traceId: string, parent: TraceContext | null): boolean {
  const name = env.OTEL_TRACES_SAMPLER?.trim().toLowerCase() ?? "";
  const [, parentBased, rule] = /^(parentbased_)?(always_on|always_off|traceidratio)$/.exec(name) ?? [];
  if (parent && (parentBased || !rule)) return parent.sampled;
  if (rule !== "traceidratio") return rule !== "always_off";
  const ratio = Number.parseFloat(env.OTEL_TRACES_SAMPLER_ARG ?? "");
  // The right end of an id is its random part.
  return !(ratio >= 0 && ratio < 1) || Number.parseInt(traceId.slice(-8), 16) < ratio * 2 ** 32;
}
