import { expect, test } from "vitest";
import { createRunWorld } from "../support/runs.js";
import { createWorld, type World } from "../support/world.js";

const MAKE = "@sh echo x >> count; touch made";
const checks = (world: World) => world.processes().filter(({ command }) => command === "sleep 600");

test.each(["agent ask", "agent resume a", "agent fork a"])(
  "%s redoes a turn once its check fails, and says why",
  async (verb) => {
    const world = await createWorld();
    await world.ok("agent ask --name a --gc never hello");
    const call = () => world.orcr(`${verb} --key k --check`, "echo x >> checked; ls made", `${MAKE}\ndone`);
    const { result: first } = await call();
    expect((await call()).result).toEqual({ ...first, replayed: true });
    expect([world.read("count"), world.read("checked")]).toEqual(["x\n", "x\nx\n"]);

    await world.sh("rm made");
    const { result, warnings } = await call();
    expect(result).toMatchObject({
      replayed: false,
      semantic_outcome: "validated",
      turn_number: first.turn_number + 1,
    });
    expect(result.agent.id).toBe(first.agent.id);
    expect(result.text).toMatch(/no longer passes.*No such file/s);
    expect(warnings).toEqual([expect.stringContaining("no longer passed its check")]);
    expect((await call()).result).toEqual({ ...result, replayed: true });
    expect(world.read("count")).toBe("x\nx\n");
  },
);

test("a replay that can't be mended is rejected, also after agent run", async () => {
  const world = await createWorld();
  world.write("made", "");
  await world.ok("agent ask --name a --key k --check", "test -e made", "hello");
  await world.sh("rm made");
  expect((await world.ok("agent run --key k --check", "test -e made", "hello")).replayed).toBe(false);
  expect((await world.fails("output_invalid", "agent wait a")).result.turns[0].semantic_outcome).toBe("rejected");
});

test("a new agent redoes the turn if the old one has moved on, and the key then stands for its settings", async () => {
  const world = await createWorld();
  const ask = (flags = "") => world.orcr(`agent ask --name a --gc never --key k ${flags} --check`, "ls made", MAKE);
  const { agent } = (await ask()).result;
  await world.ok("agent resume a", "@sh rm made");
  await world.ok("config set providers.mock.model newer");
  const { result } = await ask();
  expect(result).toMatchObject({
    replayed: false,
    semantic_outcome: "validated",
    agent: { path: "a", model: "newer" },
  });
  expect(result.agent.id).not.toBe(agent.id);
  expect((await ask("--model newer")).result.replayed).toBe(true);
});

test("the check has the same cwd, input and variables again, and may start an agent", async () => {
  const world = await createWorld({ env: { INHERITED: "yes" } });
  world.mkdir("project");
  const check = "{ pwd; cat; env | grep -v -e ^ORCR_LAUNCH -e ^ORCR_CALLER | sort; } > seen; orcr agent ask judge";
  const ask = () =>
    world.ok("agent ask --key k --cwd project --env GIVEN=yes --schema {} --check", check, '{ "a": 1 }');
  await ask();
  const seen = world.read("project/seen");
  await world.sh("rm project/seen");
  expect((await ask()).replayed).toBe(true);
  expect(world.read("project/seen")).toBe(seen);
  expect(seen).toMatch(/project\n\{"a":1\}.*GIVEN=yes.*INHERITED=yes.*ORCR_ID=/s);

  await world.sh("rm -r project");
  const { error } = await world.fails(
    "invalid_state",
    "agent ask --key k --cwd project --env GIVEN=yes --schema {} --check",
    check,
    '{ "a": 1 }',
  );
  expect(error.message).toContain("is gone");
});

test("racing replays never run the check side by side, and redo the turn once", async () => {
  const world = await createWorld();
  const check = "mkdir checking || touch overlap; test -e made; passed=$?; sleep 0.1; rmdir checking; exit $passed";
  const ask = () => world.ok("agent ask --key k --check", check, MAKE);
  await ask();
  await Promise.all([1, 2, 3, 4].map(ask));
  expect(world.exists("overlap")).toBe(false);
  await world.sh("rm made");
  const turns = await Promise.all([1, 2, 3, 4].map(ask));
  expect(turns.map(({ turn_number }) => turn_number)).toEqual([2, 2, 2, 2]);
  expect(turns.filter(({ replayed }) => !replayed)).toHaveLength(1);
  expect(world.read("count")).toBe("x\nx\n");
});

test("a check that hangs holds up no other caller, and goes with a signal, --wait, --timeout or its killed caller", async () => {
  const world = await createWorld();
  const check = "[ -e hang ] || exit 0; sleep 600 & [ -e tame ] || setsid sleep 600 & wait";
  const ask = (flags = "") => world.start(`agent ask --name a --key k ${flags} --check`, check, "hello");
  await ask().outcome();
  world.write("hang", "");
  const signalled = ask();
  await expect.poll(() => checks(world).length).toBe(2);
  await world.ok("agent ask other");
  signalled.child.kill("SIGTERM");
  expect((await signalled.outcome()).error.code).toBe("interrupted");
  expect(checks(world)).toEqual([]);

  expect((await ask("--wait 200ms").outcome()).error).toMatchObject({ code: "timeout", details: { of: "wait" } });
  expect(checks(world)).toEqual([]);

  world.write("tame", "");
  const killed = ask();
  await expect.poll(() => checks(world).length).toBe(1);
  killed.child.kill("SIGKILL");
  await expect.poll(() => checks(world)).toEqual([]);
  expect((await world.agent("a")).turn_count).toBe(1);

  expect((await ask("--timeout 200ms").outcome()).result).toMatchObject({ replayed: false, status: "timed_out" });
});

test("the check runs in the agent's worktree, which is made anew if it is gone", async () => {
  const world = await createWorld();
  await world.sh("git init -q; git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m first");
  const ask = (key: string, check: string, prompt: string) =>
    world.ok(`agent ask --worktree --key ${key} --check`, check, prompt);
  const { agent } = await ask("idle", `pwd >> ${world.home}/places`, "hello");
  await expect.poll(() => world.exists(agent.cwd)).toBe(false);
  expect((await ask("idle", `pwd >> ${world.home}/places`, "hello")).replayed).toBe(true);
  expect(world.read(`${world.home}/places`)).toBe(`${agent.cwd}\n`.repeat(2));
  expect(world.exists(agent.cwd)).toBe(false);

  const { cwd } = (await ask("work", "test -e made", MAKE)).agent;
  expect((await ask("work", "test -e made", MAKE)).replayed).toBe(true);
  await world.sh(`git worktree remove --force ${cwd}`);
  expect(await ask("work", "test -e made", MAKE)).toMatchObject({ replayed: false, agent: { cwd } });
});

test("an agent in a sandbox can't have a key's check run", async () => {
  const world = await createWorld();
  await world.ok("agent ask --key k --check", "echo x >> checked", "hello");
  await world.ok("agent ask --name confined --gc never --permissions workspace hello");
  await world.fails(
    "not_permitted",
    "agent ask --key k --check",
    "echo x >> checked",
    "hello",
    await world.as("confined"),
  );
  expect(world.read("checked")).toBe("x\n");
});

test("a fan-out redoes only the members whose check fails, and keeps to its concurrency", async () => {
  const world = await createWorld();
  const check = 'mkdir checking || touch overlap; sleep 0.05; rmdir checking; test -e "$ORCR_ITEM"';
  const fanout = () =>
    world.ok('fanout --key k --concurrency 1 --items ["a","b","c"] --check', check, "@sh touch {item}");
  await fanout();
  await world.sh("rm b");
  const { items, totals } = await fanout();
  expect(items.map(({ turn }) => turn.replayed)).toEqual([true, false, true]);
  expect([totals.completed, world.exists("b"), world.exists("overlap")]).toEqual([3, true, false]);
});

test("a run's step is replayed without its check, with a key or without", async () => {
  const world = await createRunWorld();
  world.save(
    "w",
    `for key in '' '--key k'; do orcr agent ask $key --check 'rm made' '${MAKE}' | jq .result.replayed; done`,
  );
  await world.ok("workflow run w");
  expect((await world.ok("workflow resume w")).stdout).toBe("true\ntrue\n");
});
