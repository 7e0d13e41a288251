import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it starts an agent from a copy, with the source's settings, and the two go their own ways", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name plan --model big --permissions edit", "Keep the schema");
  const { envelope } = await world.orcr("agent fork plan --name plan_b --effort high @recall");
  await expectGolden(world, "agent/fork.json", envelope);
  expect((await world.ok("agent resume plan @recall")).text).toBe("Keep the schema");
});

test("without a prompt the copy is made at once, and outlives its source", async () => {
  const world = await createWorld();
  const source = await world.ok("agent ask --name a one");
  const { agent } = await world.ok("agent fork a --name b");
  expect(agent).toMatchObject({ status: "idle", turn_count: 0, session_id: expect.any(String) });
  await world.ok("agent resume a two");
  rmSync(source.agent.data_dir, { recursive: true });
  expect((await world.ok("agent logs b")).messages).toMatchObject([{ text: "one" }, { text: "one" }]);
  expect(await world.ok("agent resume b @recall")).toMatchObject({ text: "one", continuity: "forked" });
  expect((await world.ok("agent resume b three")).continuity).toBe("verified");
});

test("a fork that is refused or replayed makes no copy", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const { agent } = await world.ok("agent ask --name a one");
  await world.ok("agent fork a --name b --key k two");
  await world.ok("agent resume a --wait 0", gate.prompt);
  expect(await world.ok("agent fork a --name b --key k two")).toMatchObject({ replayed: true });
  await world.fails("path_in_use", "agent fork b --name a");
  await world.fails("invalid_state", "agent fork a --name c");

  await world.ok("agent kill a");
  rmSync(agent.data_dir, { recursive: true });
  await world.fails("continuity_unverified", "agent fork a --name c");
  expect((await world.ok("agent ls --all")).agents).toHaveLength(2);
  const files = readdirSync(`${world.orcrHome}/data`, { recursive: true, encoding: "utf8" });
  expect(files.filter((file) => file.endsWith(".jsonl"))).toHaveLength(1);
});

test("a fork has its source's limits, counted afresh, and is the way to go on with higher ones", async () => {
  const world = await createWorld();
  await world.fails("limit_exceeded", "agent ask --name a --max-budget-usd 1 --max-tokens 300", "@cost 1");
  await world.ok("agent fork a --name b", "@cost 0.75");
  await world.fails("limit_exceeded", "agent resume b", "@cost 0.25");
  const costly = "@cost 1\n@cost 1\n@cost 1";
  const { error } = await world.fails("limit_exceeded", "agent fork a --max-budget-usd 5", costly);
  expect(error).toMatchObject({ details: { limit: "max_tokens" }, hint: expect.stringContaining("agent fork") });
  await world.ok("agent fork a --max-budget-usd 5 --max-tokens 900", costly);
});

test("without a prompt it keeps --timeout for its turns, and refuses what only a turn can have", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a one");
  await world.fails("usage", "agent fork a --check false");
  await world.ok("agent fork a --name b --timeout 50ms");
  await world.fails("timeout", "agent resume b", "@sleep 1h");
});
