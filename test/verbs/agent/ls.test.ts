import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it lists the live agents", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name gone hello");
  await world.ok("agent ask --name here --gc never hello");
  await expectGolden(world, "agent/ls.json", (await world.orcr("agent ls")).envelope);
});

test("it filters by pattern, status, provider, parent and number, newest first", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path g/lead --gc never hello");
  await world.ok("agent ask --path sub/child --gc never hello", await world.as("g/lead"));
  await world.ok("agent ask --path g/asks", "@ask Which?");
  await world.ok("agent ask --path other hello");
  const paths = async (flags) => (await world.ok(`agent ls ${flags}`)).agents.map(({ path }) => path);
  expect(await paths("--all")).toEqual(["other", "g/asks", "g/sub/child", "g/lead"]);
  expect(await paths("g/*")).toEqual(["g/asks", "g/lead"]);
  expect(await paths("**/child")).toEqual(["g/sub/child"]);
  expect(await paths("--status blocked,ended")).toEqual(["other", "g/asks"]);
  expect(await paths("--parent g/lead")).toEqual(["g/sub/child"]);
  expect(await paths("-a mock --limit 1")).toEqual(["g/asks"]);
  expect(await paths("-a codex")).toEqual([]);
  expect(await paths("nothing/*")).toEqual([]);
});
