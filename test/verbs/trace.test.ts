import { expect, test } from "vitest";
import { spansIn } from "../support/collector.js";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

const TRACE = "0af7651916cd43dd8448eb211c80319c";

/** One line a span, indented under its parent. */
function outline(spans, parent = null, indent = ""): string[] {
  const isRoot = (span) => !spans.some(({ span_id }) => span_id === span.parent_span_id);
  return spans
    .filter((span) => (parent ? span.parent_span_id === parent.span_id : isRoot(span)))
    .flatMap((span) => [indent + span.name, ...outline(spans, span, `${indent}  `)]);
}

test("it gives a turn and its tool calls as spans", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path review/auth --model tiny", "@write notes.md hello\n@say All good");
  const { envelope } = await world.orcr("trace review/auth --content");
  const ids: string[] = [];
  const mask = (id: string) => `"<hex ${ids.indexOf(id) + 1 || ids.push(id)}>"`;
  const text = JSON.stringify(envelope, null, 2)
    .replace(/"([\da-f]{16}){1,2}"/g, mask)
    .replace(/queued_ms": \d+/, 'queued_ms": 0');
  await expectGolden(world, "trace.json", `${text}\n`);
});

test("each turn is under the turn that started it, whether by a prompt, a message or a notice", async () => {
  const world = await createWorld();
  const gate = world.gate();
  world.write("child", gate.prompt);
  await world.ok("agent ask --name p --gc never", "@sh orcr agent run --name c --prompt-file child >/dev/null");
  await gate.reached();
  await world.ok("agent resume p", "@sh orcr agent ask --name d hello");
  gate.open();
  await world.ok("agent wait p --tree");
  await world.ok("agent send c", "more", { env: { TRACEPARENT: `00-${TRACE}-b7ad6b7169203331-01` } });
  await world.ok("agent wait p --tree");
  const { spans } = await world.ok("trace p");
  expect(outline(spans)).toEqual([
    "invoke_agent p",
    "  execute_tool shell",
    "  invoke_agent c",
    "    execute_tool shell",
    "    invoke_agent p",
    "invoke_agent p",
    "  execute_tool shell",
    "  invoke_agent d",
    "invoke_agent c",
    "  invoke_agent p",
  ]);
  expect(new Set(spans.map(({ trace_id }) => trace_id)).size).toBe(3);
  expect(spans.at(-1).trace_id).toBe(TRACE);
  expect(outline((await world.ok("trace d")).spans)).toEqual(["invoke_agent d"]);
});

test("what is under way has no end, and a call that a kill cut off is an error", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a", `@sh true\n${gate.prompt}`, { env: { TRACEPARENT: "nonsense" } });
  await expect
    .poll(async () => (await world.ok("trace a")).spans)
    .toMatchObject([{ end_time: null, parent_span_id: null }, { end_time: expect.any(String) }, { end_time: null }]);
  expect(spansIn(await world.ok("trace a --otlp"))).toHaveLength(1);
  await world.ok("agent kill a");
  const { spans } = await world.ok("trace a");
  expect(spans.map(({ attributes }) => attributes["error.type"])).toEqual(["agent_stopped", undefined, "no_result"]);
  expect(spans[2].end_time).toBe(spans[0].end_time);
});

test("retries and questions are events of one span, and no text shows unless it is asked for", async () => {
  const world = await createWorld();
  await world.ok("agent run --name a --check false", "@sh echo plum\n@ask Is it a plum?");
  await world.untilAgent("a", { status: "blocked" });
  await world.fails("output_invalid", "agent answer a", "a ripe plum");
  await world.fails("agent_failed", "agent ask --name b", "@fail no plum");
  const { spans } = await world.ok("trace *");
  expect(spans[0].events.map(({ name }) => name)).toEqual(["orcr.blocked", "orcr.answer", "orcr.retry"]);
  expect(JSON.stringify(spans)).not.toContain("plum");
  expect((await world.ok("trace b --content")).spans[0].status_message).toContain("no plum");
  await world.fails("not_found", "trace nobody");
});
