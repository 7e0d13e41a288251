import { readdirSync, rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";
import { idle } from "./family.js";

test("a call that is refused halfway leaves no environment or data behind, and changes no agent's", async () => {
  const world = await createWorld();
  const { id } = await idle(world, "team/1", "--env WHO=first");
  await world.fails("path_in_use", "fanout --path team --items - {item}", { input: "a\nb\n" });
  await world.fails("not_found", "agent resume team/1 --env WHO=second --work-item 7 hi");
  expect([readdirSync(`${world.orcrHome}/env`), readdirSync(`${world.orcrHome}/data/team`)]).toEqual([[id], ["1"]]);
  expect((await world.ok("agent resume team/1", "@sh echo $WHO")).text).toBe("first");
});

test("a half-written environment file is named wherever it is needed, and its hint mends it", async () => {
  const world = await createWorld();
  const { id, as } = await idle(world, "a", "--permissions edit");
  const file = `${world.orcrHome}/env/${id}`;
  const damaged = { error: { code: "store_unavailable", message: `The environment file ${file} is damaged.` } };
  truncateSync(file, 20);
  expect(await world.orcr("agent run hi", as)).toMatchObject(damaged);
  expect(await world.orcr("agent resume a hi")).toMatchObject(damaged);
  await world.ok("agent send a hi");
  expect(await world.orcr("agent wait a")).toMatchObject(damaged);
  rmSync(file, { force: true });
  expect((await world.ok("agent resume a --recover again")).text).toBe("again");
});
