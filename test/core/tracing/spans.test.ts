import { expect, test } from "vitest";
import { identifyCaller } from "../../../src/core/rights/caller.js";
import { traceEnvironment } from "../../../src/core/tracing/spans.js";
import { Core, idOf } from "../support/core.js";
import { effects, FAILURE, idle, working } from "../support/examples.js";
import { START } from "../support/machine.js";

const [TRACE, SPAN] = ["1".repeat(32), "2".repeat(16)];
const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://localhost:4318" };

const spanOf = (core: Core, ref) => core.store.spans.newestOf(idOf(ref));
const under = ({ trace_id, span_id }) => ({ trace_id, parent_span_id: span_id });
const withVariables = (inherited: object) => ({ environment: { inherited, explicit: {} } });

function startUnder(core: Core, traceparent: string, order = {}) {
  const caller = identifyCaller(core.store, undefined, traceparent);
  return core.dispatch({ type: "TurnRequested", caller, order: core.order(caller, order), workItem: null, wait: null });
}

test("a turn has one span for all its retries, which ends with its status and error code", () => {
  const core = new Core();
  const a = working(core, { options: { retries: 1 } })
    .reject()
    .exit();
  expect(spanOf(core, a).ended_at).toBeNull();
  core.advance(1000);
  core.working(a).fail(FAILURE);
  expect(core.store.spans.allOf(a.id)).toMatchObject([
    { started_at: START, ended_at: core.now, status: "failed", error_code: "agent_failed" },
  ]);
});

test("what the root caller starts goes under its TRACEPARENT, or else begins a trace", () => {
  const core = new Core();
  expect(spanOf(core, startUnder(core, `00-${TRACE}-${SPAN}-01`))).toMatchObject({
    trace_id: TRACE,
    parent_span_id: SPAN,
  });
  const [a, b] = [spanOf(core, core.start()), spanOf(core, startUnder(core, "nonsense"))];
  expect([a.parent_span_id, b.parent_span_id]).toEqual([null, null]);
  expect(a.trace_id).not.toBe(b.trace_id);
});

test("a turn goes under the turn whose prompt, message or notice started it", () => {
  const core = new Core();
  const [parent, peer] = [idle(core), idle(core)];
  const child = working(core, { as: parent });
  expect(spanOf(core, child)).toMatchObject(under(spanOf(core, parent)));
  core.send(peer, "hello", { as: child });
  expect(spanOf(core, peer)).toMatchObject(under(spanOf(core, child)));
  child.complete();
  expect(spanOf(core, parent)).toMatchObject(under(spanOf(core, child)));
});

test("a provider gets its turn's span as TRACEPARENT, but only if that will be sent", () => {
  const core = new Core();
  const [exported, plain] = [core.start(withVariables(ENDPOINT)), core.start()];
  const { trace_id, span_id } = spanOf(core, exported);
  expect(traceEnvironment(core.store, idOf(exported))).toEqual({ TRACEPARENT: `00-${trace_id}-${span_id}-01` });
  expect(traceEnvironment(core.store, idOf(plain))).toEqual({});
});

test.each([
  ["the SDK is disabled", { OTEL_SDK_DISABLED: "true" }, "01"],
  ["the exporter is none", { OTEL_TRACES_EXPORTER: "none" }, "01"],
  ["the protocol is grpc", { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, "01"],
  ["the sampler is off", { OTEL_TRACES_SAMPLER: "always_off" }, "01"],
  ["its parent was not sampled", {}, "00"],
])("a span is recorded but not sent if %s", (_, variables, flags) => {
  const core = new Core();
  const a = startUnder(core, `00-${TRACE}-${SPAN}-${flags}`, withVariables({ ...ENDPOINT, ...variables }));
  core.working(a).complete();
  expect(spanOf(core, a)).toMatchObject({ status: "completed", collector: null });
  expect(effects(core, "StartExporter")).toEqual([]);
});
