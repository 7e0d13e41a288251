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

test("each scope has its own list", async () => {
  const world = await worldWithItems(1);
  const { text } = await world.ok("agent ask --path team/worker", "@sh orcr work add Mine >/dev/null; orcr work ls");
  expect(JSON.parse(text).result.items).toMatchObject([{ title: "Mine", scope: "team" }]);
  expect((await world.ok("work ls")).items).toMatchObject([{ title: "Step 1" }]);
  expect((await world.ok("work ls team")).items).toMatchObject([{ title: "Mine" }]);
  expect((await world.ok("work ls --all")).progress).toMatchObject({ total: 2, pending: 2 });
  expect((await world.ok("work ls tea --all")).items).toEqual([]);
});
