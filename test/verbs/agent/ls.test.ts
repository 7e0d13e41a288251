import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { editStore } from "../../support/store.js";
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

test("it finds those that failed, with each one's code, and those that were at work since a time", async () => {
  const world = await createWorld();
  await world.orcr("agent ask --name old", "@fail");
  editStore(world, "UPDATE nodes SET created_at = 1; UPDATE turns SET stopped_at = 2");
  await world.ok("agent ask --name fine hello");
  await world.orcr("agent ask --name limited", "@block limit");
  await world.ok("agent run --name killed", "@sleep 1h");
  await world.ok("agent kill killed");
  const codes = async (flags) =>
    (await world.ok(`agent ls ${flags}`)).agents.map(({ path, error_code }) => `${path} ${error_code}`);
  expect(await codes("--failed")).toEqual(["limited rate_limited", "old agent_failed"]);
  expect(await codes("--since 1h")).toEqual(["killed agent_stopped", "limited rate_limited", "fine null"]);
  await world.ok("agent resume old --recover hello");
  expect([await codes("--failed"), await codes("--since 1h old")]).toEqual([["limited rate_limited"], ["old null"]]);
});
