import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";
import { ageEndings, settle } from "../top/setup.js";

test("in a pipe it prints each agent once, at its path, and points to a parent that lives elsewhere", async () => {
  const world = await createWorld();
  await world.ok("agent ask --path review/lead --label", "An earlier holder of the path", "@sh seq 1200 >list");
  await world.ok("agent ask --gc never --path review/lead --label", "Lead the review", "@cost 1.5");
  const lead = await world.as("review/lead");
  await settle(world, "review/lead/file_10", "@ask Is this vendored?", lead);
  await settle(world, "review/lead/file_2", "@cost 0.001", lead);
  await settle(world, "/docs/writer", "Write it up", lead);
  await world.fails("agent_failed", "agent ask --path review-old", "@fail no luck");
  // It has heard of its children's turns, in turns of its own.
  await world.ok("agent wait review/lead");
  const { stdout, code } = await world.sh("orcr top");
  expect(code).toBe(0);
  await expectGolden(world, "top.txt", stdout.replace(/[ \d]\ds /g, " 0s "));

  const paths = async (pattern: string) => (await world.ok("top --json", pattern)).agents.map(({ path }) => path);
  expect(await paths("review/lead/*")).toEqual(["review/lead/file_2", "review/lead/file_10"]);
  expect(await paths("docs/")).toEqual(["docs/writer"]);
  expect(await paths("review")).toHaveLength(4);
  expect((await world.sh("orcr top 'none/*'")).stdout).toBe("No agents match none/*.\n");
  await world.fails("invalid_input", "top", "Not A Path");
});

test("--json gives the tree as an envelope, with what is being asked", async () => {
  const world = await createWorld();
  await settle(world, "plan", "@ask Which database? | SQLite | Postgres");
  await expectGolden(world, "top.json", (await world.orcr("top --json")).envelope);
});

test("what ended over five minutes ago needs --all", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name old", "hello");
  await ageEndings(world, 5 * 60_000);
  expect((await world.ok("top --json")).agents).toEqual([]);
  expect((await world.ok("top --json --all")).agents).toMatchObject([{ path: "old" }]);
});
