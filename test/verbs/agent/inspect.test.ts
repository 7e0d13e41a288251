import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it gives the agent, its turn and the events after --since", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a hello");
  await expectGolden(world, "agent/inspect.json", (await world.orcr("agent inspect a --since 8")).envelope);
});

test("a tool's input and output are clipped in events, and the answer is not", async () => {
  const world = await createWorld();
  const { text } = await world.ok("agent ask --name a", `@sh echo ${"x".repeat(50_000)}`);
  expect(text).toHaveLength(50_000);
  expect(JSON.stringify((await world.ok("agent inspect a")).events).length).toBeLessThan(12_000);
});

test("--wait-for blocked is satisfied by an ended turn too, and done only by that", async () => {
  const world = await createWorld();
  await world.ok("agent run --name asks", "@ask Which?");
  await world.ok("agent run --name fails", "@fail no");
  expect((await world.ok("agent inspect asks --wait-for blocked")).turn.status).toBe("blocked");
  expect((await world.ok("agent inspect fails --wait-for blocked")).turn.status).toBe("failed");
  await world.fails("timeout", "agent inspect asks --wait-for done --wait 10ms");
});

test("--follow streams past and future events, each once", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a --gc immediate", gate.prompt);
  await gate.reached();
  const following = world.start("agent inspect a --follow");
  await expect.poll(following.lines).not.toEqual([]);
  gate.open();
  const { lines, result } = await following.outcome();
  expect(lines.slice(1)).toEqual(result.events);
  expect(result.events.map(({ seq }) => seq)).toEqual(result.events.map((_, at) => at + 1));
});
