import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createRunWorld } from "../support/runs.js";
import { cloneAgents, editStore, withStore } from "../support/store.js";
import { installTampered } from "../support/tamper.js";
import { createWorld, type World } from "../support/world.js";

const DAY = 24 * 3_600_000;

const age = (world: World, days: number) => editStore(world, `UPDATE nodes SET ended_at = ended_at - ${days * DAY}`);
const paths = (nodes: { path: string }[]) => nodes.map(({ path }) => path);
const listed = async (world: World) => paths((await world.ok("agent ls --all")).agents).sort();

test("it deletes what ended long enough ago, with its events, data, keys and text, as a dry run foretold", async () => {
  const world = await createWorld();
  const { agent } = await world.ok("agent ask --path review/old --key k", "the word is plum");
  await world.ok("agent ask --name live --gc never", "hi");
  age(world, 31);
  await world.ok("agent ask --name recent", "hi");

  const foretold = await world.ok("prune --older-than 30d --dry-run");
  expect(world.exists(agent.data_dir)).toBe(true);
  const { envelope, result } = await world.orcr("prune --older-than 30d");
  await expectGolden(world, "prune.json", envelope);
  expect(foretold).toEqual({ ...result, dry_run: true, cutoff: expect.any(String) });

  expect(await listed(world)).toEqual(["live", "recent"]);
  expect(readdirSync(join(world.orcrHome, "data")).sort()).toEqual(["live", "recent"]);
  expect(paths((await world.ok("events --since 0")).events)).not.toContain("review/old");
  await expect.poll(world.processes).toEqual([]);
  const files = readdirSync(world.orcrHome).filter((name) => name.startsWith("orcr.db"));
  expect(files.filter((name) => readFileSync(join(world.orcrHome, name)).includes("plum"))).toEqual([]);
  expect(await world.ok("agent ask --key k", "another request")).toMatchObject({ replayed: false });
});

test("a paused run keeps its steps, and one that has ended goes with its log, its checklist and its agents", async () => {
  const world = await createRunWorld();
  const gate = world.shellGate();
  world.save("w", `orcr work add Plan; orcr agent ask --name step '@sh echo x >> count'; ${gate.line}`);
  const { run } = await world.ok("workflow run w --detach");
  await gate.reached();
  await world.ok("workflow pause w");
  const kept = [{ path: `${run.path}/step`, reason: "run" }];
  expect(await world.ok("prune --older-than 0")).toMatchObject({ agents: [], runs: [], kept });
  expect((await world.fails("invalid_state", "agent rm w/*/step")).error.message).toContain("paused run");

  gate.open();
  await world.ok("workflow resume w");
  expect(world.read("count")).toBe("x\n");
  await expect.poll(world.processes).toEqual([]);
  const pruned = { agents: [{ path: `${run.path}/step` }], runs: [{ path: run.path }], kept: [] };
  expect(await world.ok("prune --older-than 0 --dry-run")).toMatchObject(pruned);
  expect(await world.ok("prune --older-than 0")).toMatchObject(pruned);
  expect([readdirSync(join(world.orcrHome, "data")), (await world.ok("work ls --all")).items]).toEqual([[], []]);
});

test("a budget goes at the first prune that finds no agent left to spend from it", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name gone --max-budget-usd 1 hi");
  await world.ok("fanout --path team --max-budget-usd 2 --gc never --items - {item}", { input: "a\nb" });
  await world.ok("agent kill team/0");
  await expect.poll(world.processes).toEqual([]);
  const limits = () => withStore(world, (store) => store.prepare("SELECT limit_usd FROM budgets").pluck().all());
  await world.ok("prune --older-than 0");
  expect(limits()).toEqual([2]);
  await world.ok("agent kill team/1");
  await world.ok("agent rm team/1");
  expect(limits()).toEqual([2]);
  await world.ok("prune --older-than 30d");
  expect(limits()).toEqual([]);
});

test("data that can't be deleted is named, and goes with a later prune; a link in it is not followed", async () => {
  const world = await createWorld();
  world.write("precious/file", "mine");
  const script =
    'cd "$ORCR_AGENT_DATA_DIR"; ln -s "$OLDPWD/precious" link; mkdir shut; touch shut/file; chmod 500 shut';
  const { agent } = await world.ok("agent ask", `@sh ${script}`);
  await expect.poll(world.processes).toEqual([]);
  expect((await world.orcr("prune --older-than 0")).warnings).toEqual([expect.stringContaining(agent.data_dir)]);
  chmodSync(join(agent.data_dir, "shut"), 0o700);
  expect(await world.orcr("prune --older-than 0")).toMatchObject({ result: { agents: [] }, warnings: [] });
  expect(world.exists(agent.data_dir)).toBe(false);
  expect(world.read("precious/file")).toBe("mine");
});

test("a large store is emptied over many transactions, stops at a signal, and shrinks", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name seed", "hi");
  await expect.poll(world.processes).toEqual([]);
  cloneAgents(world, 2000);
  const size = () => statSync(join(world.orcrHome, "orcr.db")).size;
  const before = size();
  const prelude = `const fs = require("node:fs"), remove = fs.rmdirSync;
    fs.rmdirSync = (path) => (remove(path), String(path).endsWith("/data/seed") && process.kill(process.pid, "SIGINT"));`;
  installTampered(world, { prelude });
  const { result } = await world.fails("interrupted", "prune --older-than 0");
  const rest = await world.ok("prune --older-than 0");
  expect(rest.agents.length).toBeGreaterThan(0);
  expect(result.agents.length + rest.agents.length).toBe(2001);
  expect(size()).toBeLessThan(before / 10);
});

test("it needs an age, and a confined agent may only look", async () => {
  const world = await createWorld();
  await world.fails("usage", "prune");
  await world.fails("invalid_input", "prune --older-than 30");
  await world.ok("agent ask --name confined --gc never --permissions edit", "hi");
  const confined = await world.as("confined");
  await world.fails("not_permitted", "prune --older-than 30d", confined);
  expect(await world.ok("prune --older-than 30d --dry-run", confined)).toMatchObject({ agents: [] });
});
