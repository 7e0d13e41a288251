import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it brings back an agent that ended well, in the same session", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a", "the word is plum");
  await expectGolden(world, "agent/resume.json", (await world.orcr("agent resume a @recall")).envelope);
});

test("of several at once, one drives the session and the others are told that it is busy", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a first");
  const gate = world.gate();
  const outcomes = await Promise.all([1, 2, 3, 4].map(() => world.orcr("agent resume a --wait 0", gate.prompt)));
  const refused = outcomes.filter(({ ok }) => !ok).map(({ error }) => error);
  expect(refused).toEqual(
    Array(3).fill(expect.objectContaining({ code: "invalid_state", hint: expect.stringContaining("agent wait /a") })),
  );
  expect((await world.agent("a")).turn_count).toBe(2);
});

test("an agent that ended badly needs --recover", async () => {
  const world = await createWorld();
  await world.fails("agent_failed", "agent ask --name a @crash");
  await world.fails("invalid_state", "agent resume a again");
  expect(await world.ok("agent resume a --recover @recall")).toMatchObject({ text: "@crash", continuity: "verified" });
});

test("it keeps the agent's cwd and takes this caller's environment", async () => {
  const world = await createWorld();
  const folder = world.mkdir("sub");
  await world.ok("agent ask --name a --cwd sub --gc never --env KEPT=yes hi", { env: { ROTATED: "old" } });
  const { text } = await world.ok("agent resume a", "@sh echo $PWD $ROTATED $KEPT", { env: { ROTATED: "new" } });
  expect(text).toBe(`${folder} new yes`);
});
