import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { editStore } from "../support/store.js";
import { createWorld } from "../support/world.js";

test("it adds up what was spent, by path, time and day, also once the agents are deleted", async () => {
  const world = await createWorld();
  const costs = async (...command: Parameters<typeof world.ok>) =>
    (await world.ok(...command)).groups.map(({ key, usage }) => [key, usage.cost_usd]);
  expect(await world.ok("usage")).toMatchObject({ groups: [], turns: 0, total: { cost_usd: null } });

  await world.ok(
    "agent ask --name lead --model large",
    "@cost 0.1\n@sh orcr agent ask --path lead/kid --model small '@cost 0.2'",
  );
  await world.ok("agent ask --name other --model large", "@cost 2");
  await world.ok("agent rm /**");
  await world.ok("prune --older-than 0");
  await expectGolden(world, "usage.json", (await world.orcr("usage --by model")).envelope);
  expect(await costs("usage lead/** --by path")).toEqual([
    ["lead/kid", 0.2],
    ["lead", 0.1],
  ]);
  expect(await costs("usage lead")).toEqual([["mock", 0.1]]);

  editStore(world, `UPDATE ledger SET at = ${Date.parse("2021-05-01T20:00Z")} WHERE path = 'other'`);
  expect(await costs("usage --since 1h")).toEqual([["mock", 0.3]]);
  const days = "usage --by day --since 2021-05-02 --until 1h";
  expect(await costs(days, { env: { TZ: "Asia/Tokyo" } })).toEqual([["2021-05-02", 2]]);
  expect(await costs(days, { env: { TZ: "UTC" } })).toEqual([]);

  for (const bad of ["--since soon", "--since 1d --until 2d", "--by colour", "A//b"])
    await world.fails("invalid_input", `usage ${bad}`);
});
