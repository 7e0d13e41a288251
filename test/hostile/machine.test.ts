import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { HOUR, movableClock } from "../support/clock.js";
import { kill } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { installTampered } from "../support/tamper.js";
import { createWorld, readOutcome, type World } from "../support/world.js";

const DAY = 24 * HOUR;

async function stopRunner(world: World, flags = "") {
  const gate = world.gate();
  await world.ok(`agent run --name a ${flags}`, `${gate.prompt}\ndone`);
  await gate.reached();
  await world.untilAgent("a", { activity: { kind: "tool" } });
  const [{ pid }] = world.processes().filter(({ role }) => role?.startsWith("runner"));
  kill(pid, "SIGSTOP");
  return { gate, pid };
}

test("in a deleted directory, verbs that need no cwd work and the others say why not", async () => {
  const world = await createWorld();
  const inDeleted = async (command: string) =>
    readOutcome(await world.sh(`mkdir gone; cd gone; rmdir ../gone; ${command}`));
  expect((await inDeleted("orcr agent ask hello")).error).toMatchObject({
    code: "invalid_input",
    message: expect.stringContaining("deleted"),
  });
  expect((await inDeleted(`orcr agent ask --cwd ${world.cwd} hello`)).ok).toBe(true);
  expect((await inDeleted("orcr agent ls")).ok).toBe(true);
});

test("an agent whose cwd was deleted says so, and goes on when it is back", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a plum --cwd", world.mkdir("sub"));
  rmSync(`${world.cwd}/sub`, { recursive: true });
  expect((await world.fails("agent_failed", "agent resume a again")).error.message).toContain("directory");
  world.mkdir("sub");
  expect((await world.ok("agent resume a --recover @recall")).text).toBe("plum");
});

test("a clock that jumps back doesn't put off a timeout", async () => {
  const world = await createWorld();
  const clock = movableClock(world);
  const gate = world.gate();
  const asking = world.start("agent ask --timeout 1h", gate.prompt);
  await gate.reached();
  clock.jump(-DAY);
  clock.pass(HOUR);
  expect(await asking.outcome()).toMatchObject({ error: { code: "timeout" }, result: { status: "timed_out" } });
});

test("a clock that jumps ahead ends no turn and no wait", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const clock = movableClock(world);
  const gate = world.gate();
  await world.ok("agent run --name a", `${gate.prompt}\none`);
  await world.ok("agent run --name b two");
  const waiting = world.start("agent wait a b --wait 1h");
  await gate.reached();
  clock.jump(DAY);
  await world.ok("tick");
  gate.open();
  expect((await waiting.outcome()).result.turns).toMatchObject([{ text: "one" }, { text: "two" }]);
});

test("with no inotify instances left, turns still run, take answers and are reported", async () => {
  const world = await createWorld();
  installTampered(world, {
    prelude: 'require("node:fs").watch = () => { throw Object.assign(new Error(), { code: "EMFILE" }); };',
  });
  expect((await world.ok("agent ask --name a", "@ask Which?")).status).toBe("blocked");
  expect((await world.ok("agent answer a this")).text).toBe("this");
});

test("a stopped runner is not taken for dead, and goes on when continued", async () => {
  const world = await createWorld();
  const { gate, pid } = await stopRunner(world);
  gate.open();
  expect((await world.fails("timeout", "agent wait a --wait 1500ms")).result.turns[0].status).toBe("running");
  kill(pid, "SIGCONT");
  expect((await world.ok("agent wait a")).turns[0].text).toBe("done");
});

test.each(["kill", "interrupt"])("%s gets past a stopped runner", async (verb) => {
  const world = await createWorld();
  await stopRunner(world);
  await world.ok(`agent ${verb} a`);
  expect(world.processes().filter(({ role }) => !role?.startsWith("alarm"))).toEqual([]);
  await world.fails("agent_stopped", "agent wait a");
});

test("a timeout gets past a stopped runner", async () => {
  const world = await createWorld();
  await stopRunner(world, "--timeout 1h");
  editStore(world, "UPDATE turns SET deadline_at = deadline_at - 3600000");
  expect((await world.fails("timeout", "agent wait a")).result.turns[0].status).toBe("timed_out");
});

test.each([
  [
    "prints garbage and exits 0",
    "head -c 300000 /dev/urandom; echo '[1]'; echo null; echo '{\"type\":7}'",
    "agent_failed",
  ],
  ["never ends its line", "tr '\\0' x < /dev/zero", "agent_failed"],
  ["floods stdout", 'yes \'{"type":"noise"}\'', "timeout"],
  ["floods stderr", "yes noise >&2", "timeout"],
])("a provider that %s gets a true error", async (_, script, code) => {
  const world = await createWorld();
  const command = world.write("broken", `#!/bin/sh\n${script}\n`, 0o755);
  world.configure({ providers: { claude: { command }, codex: { command } } });
  for (const provider of ["claude", "codex"]) {
    const { result } = await world.fails(
      code,
      `agent ask -a ${provider} --timeout ${code === "timeout" ? "1s" : "100s"} hello`,
    );
    expect(result).toMatchObject({ text: null, native_status: "unknown" });
  }
});

test("an agent goes on after an upgrade has moved its provider's program", async () => {
  const world = await createWorld({ programs: ["claude"] });
  await world.ok("agent ask -a claude --name a", "@say one");
  await world.sh("mkdir ../moved && mv ../bin/claude ../moved");
  const env = { PATH: `${world.home}/moved:${world.env.PATH}` };
  expect(await world.ok("agent resume a", "@say two", { env })).toMatchObject({ text: "two", continuity: "verified" });
});

test("a verb that dies right after its commit has still handed over its environment, or had it deleted", async () => {
  const world = await createWorld();
  await world.ok("agent ask --name a --gc never --env FRUIT=plum hello");
  const prelude = `const fs = require("node:fs");
    for (const name of process.env.DIE ? ["rmSync", "renameSync"] : []) {
      const act = fs[name];
      fs[name] = (...args) => (/\\/env\\/[0-9a-f-]{36}$/.test(args[name === "rmSync" ? 0 : 1]) && process.kill(process.pid, "SIGKILL"), act(...args));
    }`;
  installTampered(world, { prelude });
  const dies = async (...command) =>
    expect(await world.start(...command, { env: { DIE: "1" } }).done).toMatchObject({ signal: "SIGKILL" });
  await dies("agent resume a --env FRUIT=pear", "@sh echo $FRUIT");
  expect((await world.ok("agent wait a")).turns[0].text).toBe("pear");
  await dies("agent kill a");
  await world.ok("tick");
  expect(readdirSync(`${world.orcrHome}/env`)).toEqual([]);
});

test("a commit that fails leaves no secret behind, and replaces none", async () => {
  const world = await createWorld();
  const { agent } = await world.ok("agent ask --name a --gc never --env FRUIT=plum hello");
  // A deferred reference is checked only by the COMMIT.
  editStore(
    world,
    `CREATE TABLE trap (id TEXT REFERENCES nodes (id) DEFERRABLE INITIALLY DEFERRED);
    CREATE TRIGGER trap AFTER INSERT ON turns BEGIN INSERT INTO trap VALUES ('no one'); END`,
  );
  await world.fails("internal", "agent run --env FRUIT=fig hello");
  await world.fails("internal", "agent resume a --env FRUIT=pear hello");
  expect(readdirSync(`${world.orcrHome}/env`)).toEqual([agent.id]);
  editStore(world, "DROP TRIGGER trap");
  expect((await world.ok("agent resume a", "@sh echo $FRUIT")).text).toBe("plum");
});

test("a data folder that can't be made refuses an agent and a loop", async () => {
  const world = await createWorld();
  await world.ok("tick");
  await world.sh("touch ../.orcr/data");
  await world.fails("store_unavailable", "agent run hello");
  await world.fails("store_unavailable", "loop create l @daily -- true");
  expect([(await world.ok("agent ls --all")).agents, (await world.ok("loop ls")).loops]).toEqual([[], []]);
});
