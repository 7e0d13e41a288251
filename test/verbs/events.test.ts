import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { cloneAgents } from "../support/store.js";
import { createWorld } from "../support/world.js";

test("it gives the newest events, and a cursor", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a hello");
  await expectGolden(world, "events.json", (await world.orcr("events --limit 3")).envelope);
});

test("paging by cursor misses none and repeats none", async () => {
  const world = await createWorld();
  await Promise.all(["g/a", "other", "g/b"].map((path) => world.ok(`agent ask --path ${path} hello`)));
  const { events: all } = await world.ok("events");
  const paged = [];
  for (let page = { cursor: 0, events: [] }; ; paged.push(...page.events)) {
    page = await world.ok(`events g/* --limit 10 --since ${page.cursor}`);
    if (page.events.length === 0) break;
  }
  expect(paged).toEqual(all.filter(({ path }) => path !== "other"));
});

test("--follow sees agents that start later, until a signal", async () => {
  const world = await createWorld();
  const following = world.start("events g/** --follow --since 0");
  await world.ok("agent ask --path g/late hello");
  await expect.poll(following.lines).toContainEqual(expect.objectContaining({ type: "outcome", path: "g/late" }));
  following.child.kill("SIGTERM");
  expect(await following.outcome()).toMatchObject({ code: 143, kind: "events" });
});

test("in a long log, a few agents and many give the same events as reading all of it", async () => {
  const world = await createWorld();
  const { agent } = await world.ok("agent ask --name first hello");
  await expect.poll(world.processes).toEqual([]);
  cloneAgents(world, 1100);
  const { events: all, cursor } = await world.ok("events --limit 100000");
  const targets = {
    "group_1/*": /^group_1\//,
    "*/*": /\//,
    "**/group_1*/**": /^group_1\d*\//,
    "**/first": /^first$/,
    "*/agent_7": /agent_7$/,
    [agent.id]: /^first$/,
    absent: /^$/,
  };
  for (const [target, paths] of Object.entries(targets)) {
    const events = all.filter(({ path }) => paths.test(path));
    expect(await world.ok("events --since 0 --limit 100000", target)).toEqual({ events, cursor });
    expect((await world.ok("events --limit 1005", target)).events).toEqual(events.slice(-1005));
  }
});
