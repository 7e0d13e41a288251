import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld, type World } from "../../support/world.js";

const statuses = async (world: World) => (await world.ok("work ls")).items.map(({ status }) => status);

async function worldWithItems(count: number) {
  const world = await createWorld();
  for (let id = 1; id <= count; id++) await world.ok("work add", `Step ${id}`);
  return world;
}

test("items are added, changed, listed and removed", async () => {
  const world = await worldWithItems(1);
  const golden = async (verb: string, ...args: string[]) =>
    expectGolden(world, `work/${verb}.json`, (await world.orcr(`work ${verb}`, ...args)).envelope);
  await golden("add", "Ship it", "--note", "After review");
  await golden("set", "2", "blocked", "--note", "Needs a key");
  await world.ok("agent ask --path worker --work-item 1 hello");
  await golden("ls");
  expect((await world.ok("work ls --status blocked,pending")).items).toMatchObject([{ id: 2 }]);
  await world.fails("not_found", "work rm 2 3");
  await golden("rm", "2");
  expect((await world.ok("work add Next")).item.id).toBe(3);
  await world.fails("usage", "work set 1");
  await world.fails("invalid_input", "work set 1 done");
});

test("an item is in progress while its agent works, and no other agent can take it", async () => {
  const world = await worldWithItems(1);
  const gate = world.gate();
  await world.ok("agent run --path worker --work-item 1", gate.prompt);
  await world.fails("invalid_state", "agent run --work-item 1 hello");
  await world.fails("not_found", "agent run --work-item 2 hello");
  expect((await world.ok("agent ls --all")).agents).toHaveLength(1);
  expect((await world.ok("work set 1 in_progress")).item.turns).toMatchObject([{ path: "worker" }]);
  gate.open();
  await world.ok("agent wait worker");
  expect(await statuses(world)).toEqual(["completed"]);
});

test("a failure, a kill or a question blocks it, and it goes on with the turn", async () => {
  const world = await worldWithItems(3);
  await world.fails("agent_failed", "agent ask --path failing --work-item 1", "@fail no");
  await world.ok("agent run --path doomed --work-item 2", "@sleep 1h");
  await world.ok("agent kill doomed");
  await world.ok("agent ask --path asking --work-item 3", "@ask Which?");
  expect(await statuses(world)).toEqual(["blocked", "blocked", "blocked"]);
  await world.ok("agent answer asking this");
  await world.ok("agent resume failing --recover --work-item 1 again");
  expect(await statuses(world)).toEqual(["completed", "blocked", "completed"]);
  await world.ok("agent rm failing doomed");
  expect(await statuses(world)).toEqual(["completed", "blocked", "completed"]);
});

test("a status that the agent sets outlasts its turn", async () => {
  const world = await worldWithItems(1);
  await world.ok("agent ask --path team/worker --work-item 1", "@sh orcr work set 1 blocked");
  expect(await statuses(world)).toEqual(["blocked"]);
});

test("a fan-out completes its item only if every turn does", async () => {
  const world = await worldWithItems(2);
  await world.ok("fanout --items - --work-item 1 {item}", { input: "a\nb" });
  await world.fails("agent_failed", "fanout --items - --work-item 2 {item}", { input: "a\n@fail" });
  expect(await statuses(world)).toEqual(["completed", "blocked"]);
});

test("each scope has its own list", async () => {
  const world = await worldWithItems(1);
  const { text } = await world.ok("agent ask --path team/worker", "@sh orcr work add Mine >/dev/null; orcr work ls");
  expect(JSON.parse(text).result.items).toMatchObject([{ title: "Mine", scope: "team" }]);
  expect((await world.ok("work ls")).items).toMatchObject([{ title: "Step 1" }]);
  expect((await world.ok("work ls team")).items).toMatchObject([{ title: "Mine" }]);
  expect((await world.ok("work ls --all")).progress).toMatchObject({ total: 2, pending: 2 });
  expect((await world.ok("work ls tea --all")).items).toEqual([]);
});
