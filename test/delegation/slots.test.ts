import { describe, expect, test } from "vitest";
import { connectMcp } from "../support/mcp-client.js";
import { createWorld } from "../support/world.js";
import { delegate, queued, statuses, waitingFor, working } from "./family.js";

const ONE_SLOT = { config: { max_live: 1 } };

test("a start past max_depth is refused", async () => {
  const world = await createWorld({ config: { max_live: 1, max_depth: 2 } });
  const top = await working(world, "top");
  const child = await queued(world, "child", "", top.as);
  const { error } = await world.fails("limit_exceeded", "agent run hi", child.as);
  expect(error.details).toMatchObject({ limit: "max_depth", max: 2 });
});

test("max_descendants counts grandchildren and the ended, against every ancestor", async () => {
  const world = await createWorld({ config: { max_live: 1, max_descendants: 2 } });
  const top = await working(world, "top");
  const child = await queued(world, "child", "", top.as);
  await queued(world, "grandchild", "", child.as);
  await world.ok("agent kill grandchild");
  const { error } = await world.fails("limit_exceeded", "agent run hi", child.as);
  expect(error.details).toMatchObject({ limit: "max_descendants", max: 2 });
  await world.ok("agent run hi");
});

test("a chain three deep finishes with one slot", async () => {
  const world = await createWorld(ONE_SLOT);
  const prompt = delegate(world, "agent ask", delegate(world, "agent ask", delegate(world, "agent ask", "bottom")));
  expect(await world.ok("agent ask", prompt)).toMatchObject({ text: "bottom", agent: { exit_reason: "completed" } });
});

test("500 queued parents don't start before the first child", async () => {
  const world = await createWorld(ONE_SLOT);
  const first = await working(world, "first");
  const gate = world.gate();
  const prompt = delegate(world, "agent ask --name child", gate.prompt);
  const { call } = await connectMcp(world);
  for (let at = 0; at < 500; at++) await call("agent_run", { path: `p${at}/parent`, prompt });
  first.open();
  await gate.reached();
  const started = Object.entries(await statuses(world)).filter(([, status]) => status !== "queued");
  expect(Object.fromEntries(started)).toEqual({ first: "idle", "p0/parent": "working", "p0/child": "working" });
  expect((await world.ok("agent kill /**")).agents).toHaveLength(502);
});

describe("a waiting agent", () => {
  test.each([
    "agent wait child",
    "agent wait child --tree",
    "agent inspect child --wait-for done",
    "inbox --wait 5m",
    "inbox child --wait 5m",
  ])("lends its slot to what it awaits and to no other, in `%s`", async (verb) => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    await queued(world, "stranger");
    const child = await queued(world, "child", "", parent.as);
    const waiter = world.start(verb, parent.as);
    await child.reached();
    child.open();
    expect((await waiter.outcome()).stdout).toContain("child is done");
    expect(await statuses(world)).toEqual({ parent: "working", stranger: "queued", child: "idle" });
  });

  test("lends it in answer, in resume, and while it waits for room in a mailbox", async () => {
    const world = await createWorld(ONE_SLOT);
    const { as } = await working(world, "parent");
    expect(await world.ok("agent ask --name child", "@ask Which?", as)).toMatchObject({ status: "blocked" });
    expect(await world.ok("agent answer child that", as)).toMatchObject({ text: "that" });
    expect(await world.ok("agent resume child again", as)).toMatchObject({ text: "again" });
    await world.ok("agent send child first", as);
    await world.ok("agent send child --wait 5m", "x".repeat(100_001), as);
  });

  test("lends it to one turn at a time", async () => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    const [a, b] = [await queued(world, "a", "", parent.as), await queued(world, "b", "", parent.as)];
    const waiter = world.start("agent wait a b", parent.as);
    await a.reached();
    expect(await statuses(world)).toMatchObject({ b: "queued" });
    a.open();
    b.open();
    expect((await waiter.outcome()).result.turns).toHaveLength(2);
  });

  test("never queues to get it back, and lends nothing with --wait 0", async () => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    await queued(world, "stranger");
    const gate = world.gate();
    await world.ok("agent ask --name child --wait 0", gate.prompt, parent.as);
    await world.ok("agent wait child --wait 0", parent.as);
    expect(await statuses(world)).toMatchObject({ child: "queued" });
    await world.fails("timeout", "agent wait child --wait 1ms", parent.as);
    await gate.reached();
    parent.open();
    await world.ok("agent wait parent");
    expect(await statuses(world)).toEqual({ parent: "idle", stranger: "queued", child: "working" });
  });

  test("lends it through those that it awaits", async () => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    const a = await queued(world, "a", "", parent.as);
    await world.fails("timeout", "agent wait a --wait 1ms", parent.as);
    await a.reached();
    world.start("agent wait parent", a.as);
    expect(await world.ok("agent ask only-a-has-a-slot", parent.as)).toMatchObject({ status: "completed" });
  });

  test("lends it to the turns that a fan-out runs before the one that it awaits", async () => {
    const world = await createWorld(ONE_SLOT);
    const { as } = await working(world, "parent");
    await world.ok("fanout --path team --items - --concurrency 1 --wait 0 {item}", { ...as, input: "a\nb\n" });
    expect((await world.ok("agent wait team/1", as)).turns[0].text).toBe("b");
  });

  test("lends no more once its waiting process has been killed", async () => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    const [a] = [await queued(world, "a", "", parent.as), await queued(world, "b", "", parent.as)];
    const waiter = world.start("agent wait a b", parent.as);
    await a.reached();
    waiter.child.kill("SIGKILL");
    await waiter.done;
    expect((await world.agent("parent")).activity.kind).toBe("tool");
    a.open();
    await world.ok("agent wait a");
    expect(await statuses(world)).toEqual({ parent: "working", a: "idle", b: "queued" });
  });
});

test("a wait for oneself is refused, directly, through a tree or in a cycle", async () => {
  const world = await createWorld();
  const a = await working(world, "a");
  const [b, c] = await Promise.all([working(world, "b", "", a.as), working(world, "c")]);
  await world.fails("invalid_state", "agent wait a", a.as);
  await world.fails("invalid_state", "agent wait a --tree", b.as);
  await world.fails("invalid_state", "agent send a --wait 5m", "x".repeat(100_001), a.as);
  world.start("agent wait b", a.as);
  world.start("agent wait c", b.as);
  await world.untilAgent("a", waitingFor("b"));
  await world.untilAgent("b", waitingFor("c"));
  const { error } = await world.fails("invalid_state", "agent wait a", c.as);
  expect(error.details).toEqual({ waiter: "c", target: "a" });
});

test("of two agents that wait for each other at once, one is refused", async () => {
  const world = await createWorld();
  const [a, b] = await Promise.all([working(world, "a"), working(world, "b")]);
  const outcomes = [world.orcr("agent wait b", a.as), world.orcr("agent wait a", b.as)];
  await Promise.race(outcomes);
  a.open();
  b.open();
  expect((await Promise.all(outcomes)).map(({ code }) => code).sort()).toEqual([0, 4]);
});

test("a child and its parent can talk by mail with one slot, each waiting for the other", async () => {
  const world = await createWorld(ONE_SLOT);
  const parent = await working(world, "parent");
  const ask = `@sh orcr agent send "$ORCR_PARENT_PATH" which >&2; orcr inbox --wait 5m | jq -r '.result.messages[].text'`;
  await world.ok("agent run --name child", ask, parent.as);
  expect((await world.ok("inbox --wait 5m", parent.as)).messages).toMatchObject([{ from: "child", text: "which" }]);
  await world.untilAgent("child", waitingFor("parent"));
  const waiter = world.start("agent wait child", parent.as);
  await world.untilAgent("parent", waitingFor("child"));
  await world.ok("agent send child that", parent.as);
  expect((await waiter.outcome()).result.turns[0].text).toBe("that");
});
