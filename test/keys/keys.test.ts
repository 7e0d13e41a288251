import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { killEverything } from "../support/runs.js";
import { createWorld } from "../support/world.js";

const FAILS_ONCE = "@sh [ -e failed ] || { touch failed; kill -9 $PPID; }\n@recall";

test("the same key again returns the finished turn, whatever the limits and the name", async () => {
  const world = await createWorld();
  const first = await world.ok("agent ask --key k --timeout 1m", "@sh echo x >> count");
  const again = await world.ok("agent ask --key k --timeout 2m --max-tokens 9000 --name other", "@sh echo x >> count");
  expect(again).toEqual({ ...first, replayed: true });
  expect(first.replayed).toBe(false);
  expect(world.read("count")).toBe("x\n");
});

test("a finished turn is returned after its cwd has gone, where no new one starts", async () => {
  const world = await createWorld();
  await world.sh("mkdir -p real/sub; ln -s real link");
  await world.ok("agent ask --key k --cwd link/sub hi");
  await world.sh("rmdir real/sub");
  expect((await world.ok("agent ask --key k --cwd link/sub hi")).replayed).toBe(true);
  await world.fails("invalid_input", "agent ask --key other --cwd link/sub hi");
});

test("racing callers start one agent, and all get its turn", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const callers = Array.from({ length: 6 }, () => world.start("agent ask --key k --stream", gate.prompt));
  await expect.poll(() => callers.every((caller) => caller.lines().length > 0)).toBe(true);
  gate.open();
  const results = await Promise.all(callers.map(async (caller) => (await caller.outcome()).result));
  expect(results.filter((result) => !result.replayed)).toHaveLength(1);
  expect(results.map((result) => result.status)).toEqual(Array(6).fill("completed"));
  expect((await world.ok("agent ls --all")).agents).toHaveLength(1);
});

test("a signal to a caller that only joined leaves the turn running", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a --key k", gate.prompt);
  const joiner = world.start("agent ask --key k --stream", gate.prompt);
  await expect.poll(() => joiner.lines().length).toBeGreaterThan(0);
  joiner.child.kill("SIGTERM");
  expect((await joiner.outcome()).error.code).toBe("interrupted");
  gate.open();
  expect((await world.ok("agent wait a")).turns[0].status).toBe("completed");
});

test("another prompt, provider, model, cwd or check is a conflict, and starts nothing", async () => {
  const world = await createWorld({ programs: ["codex"] });
  world.mkdir("elsewhere");
  await world.ok("agent ask -a mock --key k hello");
  await world.fails("key_conflict", "agent ask -a codex --key k hello");
  const { envelope } = await world.fails("key_conflict", "agent ask -a mock --key k goodbye");
  await expectGolden(world, "errors/key_conflict.json", envelope);
  for (const flags of ["--model m", "--cwd elsewhere", "--check true", "--schema {}"])
    await world.fails("key_conflict", `agent ask -a mock --key k hello ${flags}`);
  await world.fails("key_conflict", "agent send main --key k hello");
  expect((await world.ok("agent ls --all")).agents).toHaveLength(1);
});

test("a key whose turn failed goes on in the same session, which is told", async () => {
  const world = await createWorld();
  const failed = await world.fails("agent_failed", "agent ask --key k", FAILS_ONCE);
  const turn = await world.ok("agent ask --key k", FAILS_ONCE);
  expect(turn).toMatchObject({ agent: { id: failed.result.agent.id }, turn_number: 2, continuity: "verified" });
  expect(turn.text).toMatch(/interrupted.*may already have had their effects/);
  expect(await world.ok("agent ask --key k", FAILS_ONCE)).toMatchObject({ replayed: true, turn_number: 2 });
});

test("the limits that a retry names replace the agent's, and a budget counts what was spent", async () => {
  const world = await createWorld();
  const ask = (limits: string) => world.orcr(`agent ask --key k ${limits}`, "@cost 0.6");
  expect((await ask("--max-tokens 1")).error.details.limit).toBe("max_tokens");
  expect((await ask("--max-tokens 9000 --max-budget-usd 1")).error.details.limit).toBe("max_budget_usd");
  expect((await ask("")).error.details.limit).toBe("max_budget_usd");
  expect((await ask("--max-budget-usd 2")).result).toMatchObject({ status: "completed", turn_number: 3 });
});

test("a key whose turn was lost is recovered once by racing callers", async () => {
  const world = await createWorld();
  const gate = world.gate();
  await world.ok("agent run --name a --key k", gate.prompt);
  await gate.reached();
  await killEverything(world);
  gate.open();
  const turns = await Promise.all([1, 2, 3].map(() => world.ok("agent ask --name a --key k", gate.prompt)));
  expect(turns.map((turn) => turn.turn_number)).toEqual([2, 2, 2]);
});

test.each([
  ["mock", "tmux"],
  ["claude", "headless"],
])("a key whose %s session was never saved begins a new one on %s, but a follow-up can't", async (provider, host) => {
  const world = await createWorld({ programs: provider === "mock" ? [] : [provider] });
  const gate = world.gate();
  const start = `--name a -a ${provider} --host ${host} --gc immediate --key k`;
  const { agent } = await world.ok(`agent run ${start}`, gate.prompt);
  const loseSession = () => world.sh(`rm -r ${agent.data_dir}/*.jsonl ~/.claude/projects`);
  await gate.reached();
  await world.ok("agent kill a");
  await loseSession();
  gate.open();
  const { result, lines } = await world.orcr(`agent ask --stream ${start}`, gate.prompt);
  expect(result).toMatchObject({ status: "completed", continuity: "new", turn_number: 2, agent: { id: agent.id } });
  expect(lines.find(({ type }) => type === "notice").data.message).toContain("no longer has the session");

  await expect.poll(() => world.processes().filter((one) => one.agent)).toEqual([]);
  await loseSession();
  for (const _again of [false, true]) await world.fails("continuity_unverified", "agent resume a --key next more");
});

test("resume, fork, send and answer take a key", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a --gc never", "@ask Which?");
  const commands = [
    "agent answer a --key answer this",
    "agent resume a --key resume more",
    "agent fork a --name b --key fork other",
    "agent fork a --name c --key idle",
    "agent send a --key send note",
  ];
  for (const command of commands) {
    const { replayed, turn_number, agent } = await world.ok(command);
    expect(replayed).toBe(false);
    expect(await world.ok(command)).toMatchObject({ replayed: true, turn_number, agent: { id: agent.id } });
  }
  await world.fails("key_conflict", "agent answer a --key answer that");
  await world.fails("key_conflict", "agent fork b --key fork other");
});
