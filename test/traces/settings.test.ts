import { parseTraceParent } from "@opentelemetry/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { collectorIn, isSampled } from "../../src/config/collector.js";
import { parseTraceparent } from "../../src/contract/trace-context.js";
import { runs } from "../support/seeds.js";

const hex = (length: number) =>
  fc.oneof(
    fc.stringMatching(new RegExp(`^[0-9a-f]{${length}}$`)),
    fc.constantFrom("0", "f", "g").map((digit) => digit.repeat(length)),
  );

test("a traceparent is read as OpenTelemetry's own package reads it", () => {
  const texts = fc.tuple(hex(2), hex(32), hex(16), hex(2), fc.constantFrom("", "", "-more", "0", "\n"));
  const agrees = fc.property(texts, ([version, trace, span, flags, tail]) => {
    const text = `${version}-${trace}-${span}-${flags}${tail}`;
    const theirs = parseTraceParent(text);
    expect(parseTraceparent(text)).toEqual(
      theirs && { trace_id: theirs.traceId, span_id: theirs.spanId, sampled: theirs.traceFlags % 2 === 1 },
    );
  });
  fc.assert(agrees, runs(1000));
});

test.each([
  ["", "", [true, true, false]],
  ["always_on", "", [true, true, true]],
  ["ALWAYS_OFF", "", [false, false, false]],
  ["parentbased_always_off", "", [false, true, false]],
  ["traceidratio", "0.49", [false, false, false]],
  ["traceidratio", "0.51", [true, true, true]],
  ["traceidratio", "half", [true, true, true]],
  ["parentbased_traceidratio", "0", [false, true, false]],
  ["jaeger_remote", "", [true, true, false]],
])("the sampler %j with %j decides for no parent, a sampled one and an unsampled one", (name, argument, expected) => {
  const env = { OTEL_TRACES_SAMPLER: name, OTEL_TRACES_SAMPLER_ARG: argument };
  const trace_id = `${"1".repeat(24)}80000000`;
  const parents = [null, ...[true, false].map((sampled) => ({ trace_id, span_id: "1".repeat(16), sampled }))];
  expect(parents.map((parent) => isSampled(env, trace_id, parent))).toEqual(expected);
});

test.each([
  [{}, { protocol: "http/protobuf" }],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: " " }, null],
  [{ OTEL_SDK_DISABLED: "TRUE" }, null],
  [{ OTEL_SDK_DISABLED: "false", OTEL_TRACES_EXPORTER: "console, otlp" }, { protocol: "http/protobuf" }],
  [{ OTEL_TRACES_EXPORTER: "none" }, null],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc", OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/json" }, { protocol: "http/json" }],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "collector.invalid:4318" }, { problem: expect.stringContaining("no URL") }],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "http://" }, { problem: expect.stringContaining("no URL") }],
])("an endpoint with %j means %j", (env, expected) => {
  expect(collectorIn({ OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector.invalid", ...env })).toEqual(expected);
});
