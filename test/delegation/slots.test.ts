import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { delegate, queued, statuses, waitingFor, working } from "./family.js";

const ONE_SLOT = { config: { max_live: 1 } };

test("max_depth counts generations, and max_descendants grandchildren and the ended, against every ancestor", async () => {
  const world = await createWorld({ config: { max_live: 1, max_depth: 3, max_descendants: 2 } });
  const top = await working(world, "top");
  const child = await queued(world, "child", "", top.as);
  const grandchild = await queued(world, "grandchild", "", child.as);
  const refusal = async (by: object) => (await world.fails("limit_exceeded", "agent run hi", by)).error.details;
  expect(await refusal(grandchild.as)).toMatchObject({ limit: "max_depth", max: 3 });
  await world.ok("agent kill grandchild");
  expect(await refusal(child.as)).toMatchObject({ limit: "max_descendants", max: 2 });
  await world.ok("agent run hi");
});

test("a chain three deep finishes with one slot", async () => {
  const world = await createWorld(ONE_SLOT);
  const prompt = delegate(world, "agent ask", delegate(world, "agent ask", delegate(world, "agent ask", "bottom")));
  expect(await world.ok("agent ask", prompt)).toMatchObject({ text: "bottom", agent: { exit_reason: "completed" } });
});

test("500 queued parents don't start before the first child", async () => {
  const world = await createWorld(ONE_SLOT);
  const gate = world.gate();
  const prompt = `${delegate(world, 'agent ask --path "$ORCR_PATH/child"', gate.prompt)}\n{item}`;
  await world.ok("fanout --path p --items - --wait 0", prompt, { input: "x\n".repeat(500) });
  await gate.reached();
  const { agents } = await world.ok("agent ls --status starting,working,idle,ended");
  expect(agents).toMatchObject([{ path: "p/0/child" }, { path: "p/0" }]);
  expect((await world.ok("agent kill /**")).agents).toHaveLength(501);
});

describe("a waiting agent", () => {
  test("lends its slot to what it awaits and to no other, in each verb that waits", async () => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    await queued(world, "stranger");
    const verbs = [
      "agent wait a",
      "agent wait b --tree",
      "agent inspect c --wait-for done",
      "inbox --wait 5m",
      "inbox e --wait 5m",
    ];
    for (const [at, verb] of verbs.entries()) {
      const name = "abcde"[at];
      await world.ok(`agent run --gc immediate --name ${name}`, `@say ${name} is done`, parent.as);
      expect((await world.orcr(verb, parent.as)).stdout).toContain(`${name} is done`);
    }
    expect(await statuses(world)).toEqual({ parent: "working", stranger: "queued" });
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

  test("never queues to get it back, and lends nothing with --wait 0", async () => {
    const world = await createWorld(ONE_SLOT);
    const parent = await working(world, "parent");
    await queued(world, "stranger");
    const gate = world.gate();
    await world.ok("agent ask --name child --wait 0", gate.prompt, parent.as);
    await world.ok("agent wait child --wait 0", parent.as);
    await world.ok("fanout --path team --items [1] --wait 0 {item}", parent.as);
    expect(await statuses(world)).toMatchObject({ child: "queued", "team/0": "queued" });
    await world.ok("agent kill team/0");
    await world.fails("timeout", "agent wait child --wait 1ms", parent.as);
    await gate.reached();
    parent.open();
    await world.ok("agent wait parent");
    expect(await statuses(world)).toEqual({ parent: "idle", stranger: "queued", child: "working" });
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
  const locks = readdirSync(`${world.orcrHome}/locks`);
  await world.fails("invalid_state", "agent wait a", a.as);
  expect(readdirSync(`${world.orcrHome}/locks`)).toEqual(locks);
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
