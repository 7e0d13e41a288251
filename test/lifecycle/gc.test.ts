import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

test("an idle agent is parked and reaped with no further command, and comes back when resumed", async () => {
  const world = await createWorld({ config: { park_after: "100ms", reap_after: "3s" } });
  await world.ok("agent ask --name a --gc auto plum");
  await expect.poll(() => readdirSync(`${world.orcrHome}/env`)).toEqual([]);
  await expect.poll(world.processes).toEqual([]);
  const { events, agent } = await world.ok("agent inspect a");
  expect(agent.exit_reason).toBe("reaped");
  expect(events.map(({ data }) => data.status)).toContain("idle");
  expect((await world.ok("agent resume a @recall")).text).toBe("plum");
});

test("an agent that is never collected keeps no process at all", async () => {
  const world = await createWorld({ config: { park_after: "1ms", reap_after: "1ms" } });
  await world.ok("agent ask --name a --gc never hello");
  await expect.poll(world.processes).toEqual([]);
  expect((await world.agent("a")).status).toBe("idle");
  expect(readdirSync(`${world.orcrHome}/locks`)).toEqual([]);
});

test("however many verbs race, one alarm is left", async () => {
  const world = await createWorld();
  await Promise.all([1, 2, 3, 4, 5].map(() => world.ok("agent ask --gc auto hello")));
  await expect
    .poll(() => [...new Set(world.processes().map(({ role }) => role))])
    .toEqual([expect.stringMatching(/^alarm/)]);
});
