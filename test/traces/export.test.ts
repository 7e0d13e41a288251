import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spansIn, startCollector } from "../support/collector.js";
import { kill } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const [TRACE, PARENT] = ["0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"];
const TRACEPARENT = `00-${TRACE}-${PARENT}-01`;
const SECRET = "s3cret-of-the-collector";

const untilQuiet = (world: World) => expect.poll(world.processes).toEqual([]);
const exporters = (world: World) => world.processes().filter(({ role }) => role?.startsWith("exporter"));
const notices = async (world: World, target: string) =>
  (await world.ok("agent inspect", target)).events.flatMap(({ type, data }) => (type === "notice" ? data.message : []));

function filesWith({ orcrHome }: World, text: string) {
  return readdirSync(orcrHome, { recursive: true, encoding: "utf8" }).filter(
    (file) => statSync(join(orcrHome, file)).isFile() && readFileSync(join(orcrHome, file)).includes(text),
  );
}

test("a tree is sent under the caller's TRACEPARENT, just as `trace` shows it, and without its prompts", async () => {
  const collector = await startCollector();
  const world = await createWorld({ env: { ...collector.env, TRACEPARENT } });
  const { text } = await world.ok(
    "agent ask --name p",
    "@sh orcr agent ask --name c plum >/dev/null; echo $TRACEPARENT",
  );
  await untilQuiet(world);
  const sent = collector.spans();
  const named = (name: string) => sent.find((span) => span.name === name);
  const { spanId } = named("invoke_agent p");
  expect(named("invoke_agent p")).toMatchObject({ traceId: TRACE, parentSpanId: PARENT });
  expect(named("invoke_agent c")).toMatchObject({ traceId: TRACE, parentSpanId: spanId });
  expect(named("execute_tool shell")).toMatchObject({ parentSpanId: spanId, resource: { "service.name": "orcr" } });
  expect(text).toBe(`00-${TRACE}-${spanId}-01`);
  expect(new Set(sent)).toEqual(new Set(spansIn(await world.ok("trace p --otlp"))));
  expect(JSON.stringify(sent)).not.toContain("plum");
  expect(collector.requests[0].url).toBe("/v1/traces");
});

test("each execution of a run is sent as a span of its own, above its steps", async () => {
  const collector = await startCollector();
  const world = await createWorld({ env: { ...collector.env, TRACEPARENT } });
  const script = "echo $TRACEPARENT; orcr agent ask --name step hi >/dev/null; test -e mended";
  const { run, stdout } = (await world.fails("run_failed", "workflow run w -- sh -c", script)).result;
  world.write("mended", "");
  await world.ok("workflow resume w", { env: { TRACEPARENT: undefined } });
  await untilQuiet(world);
  const traced = spansIn(await world.ok("trace --otlp", run.path));
  expect(traced).toMatchObject([
    { name: "invoke_workflow w", parentSpanId: PARENT, attributes: { "error.type": "run_failed" } },
    { name: `invoke_agent ${run.path}/step`, traceId: TRACE, parentSpanId: traced[0].spanId },
    { name: "invoke_workflow w", attributes: { "orcr.run.status": "completed" } },
  ]);
  expect(stdout).toBe(`00-${TRACE}-${traced[0].spanId}-01\n`);
  expect(new Set(collector.spans())).toEqual(new Set(traced));
});

test("every way in which a turn ends is sent once, whoever ends it", async () => {
  const collector = await startCollector();
  const world = await createWorld();
  const traced = { env: collector.env };
  const start = async (name: string, prompt: string, status: string) => {
    await world.ok(`agent run --gc never --name ${name}`, prompt, traced);
    await world.untilAgent(name, { status });
  };
  await world.fails("agent_failed", "agent ask --name failed", "@fail no", traced);
  await world.fails("timeout", "agent ask --name late --timeout 50ms", "@sleep 1h", traced);
  await start("lost", "@sleep 1h", "working");
  for (const { pid } of world.processes().filter(({ role }) => role?.startsWith("runner"))) kill(pid);
  await world.fails("agent_lost", "agent wait lost");
  await start("stopped", "@sleep 1h", "working");
  await world.ok("agent interrupt stopped");
  await start("limited", "@block limit", "blocked");
  await world.ok("agent resume limited", "again", traced);
  await start("owner", "@sh orcr agent run --name owned '@sleep 1h'\n@sleep 1h", "working");
  await world.untilAgent("owned", { status: "working" });
  await world.ok("agent kill owner");
  await untilQuiet(world);
  expect(collector.turns()).toEqual([
    "failed: failed",
    "late: timed_out",
    "limited: completed",
    "limited: interrupted",
    "lost: lost",
    "owned: killed",
    "owner: killed",
    "stopped: interrupted",
  ]);
  expect(collector.spans()[0]).toMatchObject({ status: { code: 2 }, attributes: { "error.type": "agent_failed" } });
});

test.each([
  ["claude", "anthropic"],
  ["codex", "openai"],
])("the real %s and the child that it starts are both sent", async (provider, vendor) => {
  const collector = await startCollector();
  const world = await createWorld({ programs: [provider], env: collector.env });
  await world.ok("agent ask --name p", "@sh orcr agent ask -a mock --name c hello");
  await untilQuiet(world);
  const [child, parent, tool] = collector.spans();
  expect(parent.attributes).toMatchObject({ "gen_ai.provider.name": vendor, "gen_ai.usage.input_tokens": 200 });
  expect([child.parentSpanId, tool.parentSpanId]).toEqual([parent.spanId, parent.spanId]);
});

test("the standard variables are honoured, and the headers reach no file that stays", async () => {
  const collector = await startCollector();
  const world = await createWorld();
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/all`,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/only-traces`,
    OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${SECRET}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_EXPORTER_OTLP_COMPRESSION: "gzip",
    OTEL_SERVICE_NAME: "reviews",
    OTEL_RESOURCE_ATTRIBUTES: "team=core",
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true",
  };
  await world.ok("agent ask", "the word is plum", { env });
  await untilQuiet(world);
  expect(collector.requests).toMatchObject([
    { url: "/only-traces", headers: { authorization: `Bearer ${SECRET}`, "content-encoding": "gzip" } },
  ]);
  expect(collector.spans()).toMatchObject([
    {
      resource: { "service.name": "reviews", team: "core" },
      attributes: { "gen_ai.input.messages": expect.stringContaining("the word is plum") },
    },
  ]);
  expect(filesWith(world, SECRET)).toEqual([]);

  await world.ok("agent ask --name proto", "hi", { env: { ...env, OTEL_EXPORTER_OTLP_PROTOCOL: undefined } });
  await untilQuiet(world);
  expect(collector.requests[1].headers["content-type"]).toBe("application/x-protobuf");
  expect(collector.requests[1].body.includes("invoke_agent proto")).toBe(true);
});

test("a caller that did not sample, or speaks gRPC, gets no export, and the second is told", async () => {
  const collector = await startCollector();
  const world = await createWorld({ env: collector.env });
  await world.ok("agent ask", "@sh orcr agent ask hello", { env: { TRACEPARENT: `00-${TRACE}-${PARENT}-00` } });
  const { warnings } = await world.orcr("agent ask", "hi", { env: { OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" } });
  expect(warnings).toEqual([expect.stringContaining("No spans will be exported")]);
  await untilQuiet(world);
  expect(collector.requests).toEqual([]);
});

test("mail warns of its sender's collector only if it reopens the agent, which then takes that one", async () => {
  const world = await createWorld();
  const env = { ...(await startCollector()).env, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" };
  await world.ok("agent run --path a", "hi");
  await world.ok("agent wait a");
  expect((await world.orcr("agent send a", "more", { env })).warnings).toEqual([]);
  await world.ok("agent wait a");
  await world.ok("agent ask --path b", "hi");
  const { warnings } = await world.orcr("agent send b", "more", { env });
  expect(warnings).toEqual([expect.stringContaining("No spans will be exported")]);
  await world.ok("agent wait b");
});

test("a collector that doesn't answer holds up no turn, no kill and no other collector, and gets one exporter", async () => {
  const [silent, sound] = [await startCollector(), await startCollector()];
  const held = [];
  const answer = silent.respond;
  silent.respond = (response) => void held.push(response);
  const world = await createWorld({ env: { ...silent.env, OTEL_EXPORTER_OTLP_TIMEOUT: "30000" } });
  await world.ok("agent ask --name first", "hi");
  await expect.poll(() => held.length).toBe(1);
  const [exporter] = exporters(world);
  await world.ok("agent run --name second", "@sleep 1h");
  await world.ok("agent kill second");
  expect(exporters(world)).toEqual([exporter]);
  await world.ok("agent ask --name other", "hi", { env: sound.env });
  await expect.poll(sound.turns).toEqual(["other: completed"]);
  silent.respond = answer;
  answer(held[0]);
  await untilQuiet(world);
  expect(silent.turns()).toEqual(["first: completed", "second: killed"]);
});

test.each([
  ["hangs up", (response) => response.destroy(), "ECONNRESET"],
  ["refuses", (response) => response.writeHead(401, SECRET).end(SECRET), "HTTP 401"],
  [
    "trickles",
    (response) => {
      const drip = setInterval(() => response.write(" "), 20);
      response.once("close", () => clearInterval(drip));
    },
    "no answer within 700 ms",
  ],
])("a collector that %s leaves a notice, and no process or secret", async (_what, respond, reason) => {
  const collector = await startCollector();
  collector.respond = respond;
  const timeout = reason.includes("700") ? "700" : "5000";
  const env = { ...collector.env, OTEL_EXPORTER_OTLP_HEADERS: `key=${SECRET}`, OTEL_EXPORTER_OTLP_TIMEOUT: timeout };
  const world = await createWorld({ env });
  await world.ok("agent ask --name a", "hi");
  await untilQuiet(world);
  expect(await notices(world, "a")).toEqual([expect.stringContaining(reason)]);
  expect(filesWith(world, SECRET)).toEqual([]);
});

test("what a dead exporter had not taken is sent by the next", async () => {
  const collector = await startCollector();
  const answer = collector.respond;
  collector.respond = () => {};
  const world = await createWorld({ env: { ...collector.env, OTEL_EXPORTER_OTLP_TIMEOUT: "30000" } });
  await world.ok("agent ask --name first", "hi");
  await expect.poll(collector.turns).toHaveLength(1);
  await world.ok("agent ask --name second", "hi");
  for (const { pid } of exporters(world)) kill(pid);
  collector.respond = answer;
  editStore(world, "UPDATE timers SET due_at = 1");
  await world.ok("tick");
  await untilQuiet(world);
  expect(collector.turns()).toEqual(["first: completed", "second: completed"]);
});

test("a turn with much content goes in several requests", async () => {
  const collector = await startCollector();
  const world = await createWorld({
    env: { ...collector.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "SPAN_ONLY" },
  });
  await world.ok("agent ask -p -", { input: `@write notes ${"x".repeat(3000)}\n`.repeat(250) });
  await untilQuiet(world);
  expect(collector.requests).toHaveLength(2);
  expect(new Set(collector.spans().map(({ spanId }) => spanId)).size).toBe(251);
});
