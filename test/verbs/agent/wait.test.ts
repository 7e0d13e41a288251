import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

const texts = ({ turns }) => turns.map(({ text }) => text);

test("a turn that settled before the call counts", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path review/a --gc never hello");
  await expectGolden(world, "agent/wait.json", (await world.orcr("agent wait review/*")).envelope);
});

test("it has the first failure's code, and still all the turns", async () => {
  const world = await createWorld();
  const prompts = { a: "fine", b: "@fail broken", c: "@block login", d: "@sleep 100ms\nlate" };
  for (const [name, prompt] of Object.entries(prompts)) await world.ok(`agent run --path g/${name}`, prompt);
  const { result } = await world.fails("agent_failed", "agent wait g/*");
  expect(result.turns.map(({ status }) => status)).toEqual(["completed", "failed", "blocked", "completed"]);
});

test("--any --new gives each result once, as it comes", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --path g/slow", `${gate.prompt}\nslow`);
  await world.ok("agent run --path g/quick quick");
  expect(texts(await world.ok("agent wait g/* --any --new"))).toEqual(["quick"]);
  gate.open();
  expect(texts(await world.ok("agent wait g/* --any --new"))).toEqual(["slow"]);
  expect(texts(await world.ok("agent wait g/* --any --new"))).toEqual([]);
});

test("a queued message is waited for too", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a", gate.prompt);
  await gate.reached();
  await world.ok("agent send a next");
  const waiting = world.start("agent wait a --stream");
  await expect.poll(waiting.lines).not.toEqual([]);
  gate.open();
  expect((await waiting.outcome()).result.turns).toMatchObject([{ turn_number: 2, status: "completed" }]);
});

test("a signal, --wait and --timeout end only the waiting", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a", `${gate.prompt}\ndone`);
  const waiting = world.start("agent wait a --stream");
  await expect.poll(waiting.lines).not.toEqual([]);
  waiting.child.kill("SIGINT");
  expect(await waiting.outcome()).toMatchObject({ code: 130, kind: "turns" });
  await world.fails("timeout", "agent wait a --wait 10ms");
  await world.fails("timeout", "agent wait a --timeout 10ms");
  gate.open();
  expect(texts(await world.ok("agent wait a"))).toEqual(["done"]);
});
