import { expect, test } from "vitest";
import { idle, lastTurn, working } from "../delegation/family.js";
import { expectGolden } from "../support/golden.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const texts = async (world: World, command = "inbox") =>
  (await world.ok(command)).messages.map(({ text }: { text: string }) => text);

test("root callers share main, pick senders by pattern, and read each message once", async () => {
  const world = await createWorld();
  const [a, b] = await Promise.all([idle(world, "review/a"), idle(world, "b")]);
  await world.ok("agent send main", "from a", a.as);
  await world.ok("agent send main", "from b", b.as);
  expect(await texts(world, "inbox --peek")).toEqual(["from a", "from b"]);
  await expectGolden(world, "inbox.json", (await world.orcr("inbox review/*")).envelope);
  expect(await texts(world)).toEqual(["from b"]);
  expect(await texts(world)).toEqual([]);
});

test("--wait returns with the first message, which only one of several readers gets", async () => {
  const world = await createWorld();
  await world.fails("timeout", "inbox --wait 1ms");
  const readers = [1, 2, 3].map(() => world.start("inbox --wait 5m"));
  await world.ok("agent send main hello");
  const winner = await Promise.race(readers.map((reader) => reader.done.then(() => reader)));
  for (const { child } of readers) if (child !== winner.child) child.kill("SIGTERM");
  await Promise.all(readers.map(({ done }) => done));
  expect(readers.filter(({ output }) => output.stdout.includes("hello"))).toEqual([winner]);
});

test("what an agent reads is not given to it again as a turn", async () => {
  const world = await createWorld();
  const reader = await working(world, "team/reader");
  await world.ok("agent send team/reader hello");
  expect(await texts(world)).toEqual([]);
  expect((await world.ok("inbox main", reader.as)).messages).toMatchObject([{ from: "main", text: "hello" }]);
  reader.open();
  expect((await lastTurn(world, "team/reader")).turn_number).toBe(1);
});

test("a message stays unread if its reader's pipe breaks, or its reader is killed while printing", async () => {
  const world = await createWorld();
  await world.ok("agent send main -p -", { input: "x".repeat(2_000_000) });
  await world.sh("orcr inbox | head -c 1");
  const reader = world.start("inbox");
  await new Promise((resolve) => reader.child.stdout.once("data", () => resolve(reader.child.stdout.pause())));
  expect(await texts(world)).toEqual([]);
  reader.child.kill("SIGKILL");
  reader.child.stdout.resume();
  await reader.done;
  expect((await texts(world))[0]).toHaveLength(2_000_000);
  expect((await world.sh("ls ~/.orcr/locks")).stdout).toBe("");
});

test("what main leaves unread expires after a day", async () => {
  const world = await createWorld();
  await world.ok("agent send main old");
  await world.ok("agent send main recent");
  editStore(world, "UPDATE inputs SET created_at = created_at - 3600000 * iif(text = 'old', 25, 23)");
  expect(await texts(world)).toEqual(["recent"]);
});
