import { describe, expect, test } from "vitest";
import { withStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";
import { delegate, idle, lastTurn, queued, statuses, waitingFor, working } from "./family.js";

const unread = async (world: World, { as }: { as: object }) => (await world.ok("inbox --peek", as)).messages;
const isAwaited = (world: World, id: string) =>
  withStore(world, (store) => store.prepare("SELECT 1 FROM waits WHERE target_id = ?").get(id) !== undefined);

describe("a child's outcome", () => {
  test("wakes an idle parent, once, and keeps it from ending before", async () => {
    const world = await createWorld();
    const gate = world.gate();
    const first = await world.ok(
      "agent ask --name parent",
      delegate(world, "agent run --name child", `${gate.prompt}\n@say found it`),
    );
    expect(first.agent.status).toBe("idle");
    gate.open();
    expect(await lastTurn(world, "parent")).toMatchObject({
      turn_number: 2,
      origin: "mail",
      text: "[notice from /child]\nTurn 1 of /child completed:\nfound it",
      agent: { exit_reason: "completed" },
    });
  });

  test("reaches the parent once when the two turns end at the same moment", async () => {
    const world = await createWorld();
    const parent = await working(world, "parent");
    const names = ["a", "b", "c"];
    const children = await Promise.all(names.map((name) => working(world, name, "", parent.as)));
    for (const agent of [parent, ...children]) agent.open();
    await lastTurn(world, "parent");
    const { text } = await world.ok("agent resume parent @recall");
    expect(text.match(/(?<=Turn 1 of \/)\w+/g).sort()).toEqual(names);
  });

  test("is not told again after ask, wait, inspect --wait-for, answer, interrupt or inbox", async () => {
    const world = await createWorld();
    const parent = await working(world, "parent");
    await world.ok("agent ask --name child one", parent.as);
    for (const verb of ["agent wait child", "agent inspect child --wait-for done", "inbox --wait 5m"]) {
      await world.ok("agent send child more", parent.as);
      await world.ok(verb, parent.as);
    }
    await world.ok("agent resume child", "@ask First?\n@ask Second?", parent.as);
    await world.ok("agent answer child yes", parent.as);
    await world.ok("agent interrupt child", parent.as);
    parent.open();
    expect(await lastTurn(world, "parent")).toMatchObject({ turn_number: 1 });
  });

  test("doesn't wake an idle parent that has it from a verb", async () => {
    const world = await createWorld();
    const parent = await idle(world, "parent");
    await world.ok("agent ask --gc never --name child one", parent.as);
    await world.ok("agent resume child", "@ask First?\n@ask Second?", parent.as);
    await world.ok("agent answer child yes", parent.as);
    await world.ok("agent interrupt child", parent.as);
    await world.ok("agent fork child two", parent.as);
    await world.ok("fanout --items [1,2] {item}", parent.as);
    for (const [index, verb] of ["agent wait", "agent inspect --wait-for done", "inbox --wait 5m"].entries()) {
      const child = await working(world, `late${index}`, "", parent.as);
      const waiter = world.start(`${verb} late${index}`, parent.as);
      await expect.poll(() => isAwaited(world, child.id)).toBe(true);
      child.open();
      expect((await waiter.outcome()).error).toBeNull();
    }
    expect(await world.agent("parent")).toMatchObject({ status: "idle", turn_count: 1 });
    expect(await unread(world, parent)).toEqual([]);
  });

  test("wakes an idle parent whose verb didn't get it through", async () => {
    const world = await createWorld();
    const parent = await idle(world, "parent");
    await world.sh(`orcr agent ask --name cut "@sh head -c 1000000 /dev/zero | tr '\\0' x" | head -c 1`, parent.as);
    expect(await lastTurn(world, "parent")).toMatchObject({ turn_number: 2, text: expect.stringContaining("/cut") });

    const [quick, slow] = [await working(world, "quick", "", parent.as), await working(world, "slow")];
    const waiter = world.start("agent wait quick slow", parent.as);
    await expect.poll(() => isAwaited(world, slow.id)).toBe(true);
    quick.open();
    await world.ok("agent wait quick");
    await world.ok("agent send parent news");
    expect(await lastTurn(world, "parent")).toMatchObject({ turn_number: 3, text: "[message from main]\nnews" });
    waiter.child.kill("SIGKILL");
    await waiter.done;
    expect(await lastTurn(world, "parent")).toMatchObject({ turn_number: 4, text: expect.stringContaining("/quick") });
  });

  test("is still told when the waiter's envelope was not flushed, or someone else collected it", async () => {
    const world = await createWorld();
    const parent = await working(world, "parent");
    await world.ok("agent run --name child", "@sh head -c 1000000 /dev/zero | tr '\\0' x", parent.as);
    await world.ok("agent wait child");
    await world.sh("orcr agent wait child | head -c 1", parent.as);
    const notices = await unread(world, parent);
    expect(notices).toMatchObject([
      { kind: "notice", text: expect.stringMatching(/orcr agent wait \/child --turn 1$/) },
    ]);
    expect(notices[0].text.length).toBeLessThan(9000);
  });

  test("is told when the waiter gave up, or had only an earlier report", async () => {
    const world = await createWorld();
    const parent = await working(world, "parent");
    const gate = world.gate();
    await world.ok("agent ask --name child", `@ask Go on?\n${gate.prompt}`, parent.as);
    await world.fails("timeout", "agent answer child yes --wait 1ms", parent.as);
    gate.open();
    await world.ok("agent wait child");
    expect(await unread(world, parent)).toMatchObject([{ text: "Turn 1 of /child completed:\nyes" }]);
  });

  test("is told if someone interrupted it, but doesn't restart a parent that was interrupted with it", async () => {
    const world = await createWorld();
    const gate = world.gate();
    const { agent } = await world.ok("agent run --name parent", delegate(world, "agent ask --name child", gate.prompt));
    await gate.reached();
    await world.untilAgent("parent", waitingFor("child"));
    await world.ok("agent interrupt parent");
    await world.untilAgent("child", { status: "idle" });
    expect(await world.agent("parent")).toMatchObject({ status: "idle", turn_count: 1 });

    await world.ok("agent resume parent hello");
    await queued(world, "other", "", { env: { ORCR_ID: agent.id } });
    await world.ok("agent interrupt other");
    expect((await lastTurn(world, "parent")).text).toContain("Turn 1 of /other ended as interrupted");
  });
});

test("wait --tree returns when all are quiet, with their summed usage", async () => {
  const world = await createWorld();
  const top = await idle(world, "top");
  const gate = world.gate();
  await world.ok("agent run", delegate(world, "agent run --path /far/away", `${gate.prompt}\n@cost 0.5`), top.as);
  await gate.reached();
  await world.fails("timeout", "agent wait top --tree --wait 1ms");
  const waiter = world.start("agent wait top --tree");
  gate.open();
  const { result } = await waiter.outcome();
  expect(result.turns[0].text).toContain("Turn 1 of /far/away completed");
  const { agents } = await world.ok("agent ls");
  const tokens = agents.reduce((sum: number, { usage }: typeof result) => sum + usage.output_tokens, 0);
  expect(result.usage).toMatchObject({ output_tokens: tokens, cost_usd: 0.5 });
  expect(Object.values(await statuses(world))).toEqual(["idle", "idle", "idle"]);
});
