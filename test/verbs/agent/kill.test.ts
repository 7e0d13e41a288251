import { expect, test } from "vitest";
import { idle, working } from "../../delegation/family.js";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it ends the agent, tells its waiter, and succeeds again", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const asking = world.start("agent ask --name a", gate.prompt);
  await gate.reached();
  await world.untilAgent("a", { activity: { kind: "tool" } });
  const { envelope } = await world.orcr("agent kill a");
  await expectGolden(world, "agent/kill.json", envelope);
  expect(await asking.outcome()).toMatchObject({ error: { code: "agent_stopped" }, result: { status: "killed" } });
  expect((await world.orcr("agent kill a")).envelope).toEqual(envelope);
});

test("an agent that ended otherwise is an error by name, and passed over by a pattern", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path g/done hello");
  await world.ok("agent ask --path g/idle --gc never hello");
  await world.fails("invalid_state", "agent kill g/idle g/done");
  expect((await world.agent("g/idle")).status).toBe("idle");
  expect((await world.ok("agent kill g/*")).agents).toMatchObject([{ path: "g/idle", exit_reason: "killed" }]);
});

test("a parent that is kept only for its child is killed, also when it is named after the child", async () => {
  const world = await createWorld();
  const lead = await working(world, "lead", "--gc immediate");
  await working(world, "busy", "", lead.as);
  await idle(world, "other", "", lead.as);
  lead.open();
  await world.ok("agent wait lead");
  expect((await world.ok("agent kill busy lead")).agents).toMatchObject(
    ["busy", "lead", "other"].map((path) => ({ path, exit_reason: "killed" })),
  );
});

test("it works while the config file is broken", async () => {
  const world = await createWorld();
  await world.ok("agent run --name a", world.gate().prompt);
  world.write("../.orcr/config.json", "{");
  expect(await world.orcr("agent kill a")).toMatchObject({ ok: true, warnings: [expect.stringContaining("config")] });
});
