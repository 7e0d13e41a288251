import { expect, test } from "vitest";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { Core } from "../support/core.js";
import { dump, effects, logged, MINUTE, working } from "../support/examples.js";

const SETTINGS = {
  OTEL_EXPORTER_OTLP_ENDPOINT: "http://localhost:4318",
  OTEL_EXPORTER_OTLP_HEADERS: "x-key=0123456789abcdef",
};

const traced = (core: Core, more = {}) =>
  working(core, { settings: { gc: "immediate" }, environment: { inherited: { ...SETTINGS, ...more }, explicit: {} } });

/** A core in which one span waits for the exporter that has just been started. */
function exporting() {
  const core = new Core();
  const a = traced(core).complete();
  const [{ collector }] = effects(core, "StartExporter");
  a.exit();
  const send = () =>
    core.dispatch({ type: "ExporterSending", collector, spans: core.store.spans.readyFor(collector, 99) });
  return { core, a, collector, send, mayExit: () => core.dispatch({ type: "ExporterIdle", collector }) };
}

/** Whether a tick after this long starts an exporter. */
function startsExporter(core: Core, ms: number) {
  core.now += ms;
  core.dispatch({ type: "Ticked", files: [], stderr: [] });
  return effects(core, "StartExporter").length > 0;
}

const FINGERPRINTS = expect.stringMatching(/^seen\//);

test("a collector's settings outlast the agent in a file of their own, and go with its last span", () => {
  const { core, collector, send, mayExit } = exporting();
  expect([...core.files.keys()]).toEqual([`collectors/${collector}`, FINGERPRINTS]);
  expect(JSON.parse(core.files.get(`collectors/${collector}`))).toEqual(SETTINGS);
  expect(dump(core)).not.toContain("0123456789abcdef");
  send();
  expect([mayExit(), [...core.files.keys()], alarmTime(core.store, core.now)]).toEqual([true, [FINGERPRINTS], null]);
});

test("callers with the same settings share a collector, and any others get their own", () => {
  const core = new Core();
  for (const more of [{}, { UNRELATED: "1" }, { OTEL_SERVICE_NAME: "other" }]) traced(core, more);
  expect(core.store.spans.collectors()).toHaveLength(2);
});

test("a span that ends while the exporter is at work starts no other, and keeps that one from leaving", () => {
  const { core, send, mayExit } = exporting();
  const b = traced(core);
  send();
  b.complete();
  expect([effects(core, "StartExporter"), mayExit()]).toEqual([[], false]);
});

test("an exporter doesn't stay for a turn that is under way, whose end starts another", () => {
  const { core, collector, send, mayExit } = exporting();
  const b = traced(core);
  send();
  expect([mayExit(), core.files.has(`collectors/${collector}`)]).toEqual([true, true]);
  b.complete();
  expect(effects(core, "StartExporter")).toEqual([{ type: "StartExporter", collector }]);
});

test("an exporter that has died is replaced, but not while it may still wait for a request", () => {
  const { core } = exporting();
  expect([startsExporter(core, 30_000), startsExporter(core, 30_000)]).toEqual([false, true]);
});

test("each batch gives an exporter more time", () => {
  const { core, send } = exporting();
  core.now += 30_000;
  const b = traced(core);
  send();
  b.complete();
  expect(startsExporter(core, 30_000)).toBe(false);
});

test("spans that a dead exporter had taken are not sent again", () => {
  const { core, send } = exporting();
  send();
  expect([startsExporter(core, MINUTE), [...core.files.keys()]]).toEqual([false, [FINGERPRINTS]]);
});

test("a turn whose span the collector didn't take gets a notice, and keeps its outcome", () => {
  const { core, a, collector } = exporting();
  core.dispatch({ type: "SpansLost", spans: core.store.spans.readyFor(collector, 99), reason: "it timed out" });
  expect(logged(core, a, "notice")).toEqual([{ message: expect.stringContaining("it timed out") }]);
  expect(core.turn(a).status).toBe("completed");
});
