import { expect, test } from "vitest";
import { kill } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { installTampered } from "../support/tamper.js";
import { createWorld, linuxTest, type World } from "../support/world.js";

/** Tools that try to get away: into a session of their own, from their parent, from their environment, from SIGTERM. */
const STRAYS = [
  "@sh setsid sleep 601 >/dev/null &",
  "@sh (sleep 602 >/dev/null &)",
  "@sh sh -c 'trap \"\" TERM; while :; do sleep 603; done' >/dev/null &",
].join("\n");
const SCRUBBED = '@sh touch ready; env -i HOME="$HOME" setsid sleep 604';

const others = (world: World) => world.processes().filter(({ role }) => !role);
const sleepers = (world: World) => others(world).filter(({ command }) => /^sleep 60\d$/.test(command));
const runners = (world: World) => world.processes().filter(({ role }) => role?.startsWith("runner"));

async function startStrays(world: World, flags = "") {
  await world.ok(`agent run --name a ${flags}`, `${STRAYS}\n${SCRUBBED}`);
  await expect.poll(() => sleepers(world)).toHaveLength(4);
}

test("kill returns when every process of the agent is gone", async () => {
  const world = await createWorld();
  await startStrays(world);
  await world.ok("agent kill a");
  expect(others(world)).toEqual([]);
});

linuxTest("a timeout ends the turn, the agent and its tools", async () => {
  const world = await createWorld();
  const { error, result } = await world.fails("timeout", "agent ask --timeout 1s", `${STRAYS}\n${SCRUBBED}`);
  expect([error.details.of, result.status, result.agent.exit_reason]).toEqual(["turn", "timed_out", "timeout"]);
  await expect.poll(world.processes).toEqual([]);
});

linuxTest("a tool that becomes a daemon while orcr is reading /proc goes too", async () => {
  const world = await createWorld();
  // Once the provider has gone, the runner's next listing is held up until the tool has forked and left.
  const prelude = `const fs = require("node:fs"), children = require("node:child_process");
    const { spawn } = children, { readdirSync } = fs;
    let due = false;
    children.spawn = (...args) => spawn(...args).once("exit", () => { due = true; });
    fs.readdirSync = (path, ...more) => {
      const names = readdirSync(path, ...more);
      if (path !== "/proc" || !due) return names;
      due = false;
      children.execSync("touch go; until [ -e left ]; do sleep 0.02; done", { cwd: "${world.cwd}" });
      return names;
    };`;
  installTampered(world, { prelude });
  world.write("tool.sh", "until [ -e go ]; do sleep 0.02; done; setsid sleep 600 & : > left");
  const script = `setsid sh tool.sh >/dev/null 2>&1 & exec node ${world.stage}/dist/mock.cjs`;
  world.configure({ providers: { mock: { command: ["sh", "-c", script] } } });
  await world.ok("agent ask hello");
  await expect.poll(() => world.exists("left")).toBe(true);
  await expect.poll(world.processes).toEqual([]);
});

linuxTest.each(["@say done", "@crash"])(
  "tools left in the background go with a turn that ends by %s",
  async (ending) => {
    const world = await createWorld();
    const { result } = await world.orcr("agent ask", `${STRAYS}\n${ending}`);
    expect(result.agent.status).toBe("ended");
    await expect.poll(world.processes).toEqual([]);
  },
);

// On macOS this would race with the first look at the tool call. hidden.test.ts has the case there.
linuxTest(
  "when a runner is killed its waiter says agent_lost, the provider is stopped and the slot is free",
  async () => {
    const world = await createWorld({ config: { max_live: 1 } });
    await startStrays(world);
    await world.ok("agent run --name next hello");
    const waiting = world.start("agent wait a --stream");
    await expect.poll(waiting.lines).not.toEqual([]);
    kill(runners(world)[0].pid);
    expect(await waiting.outcome()).toMatchObject({
      error: { code: "agent_lost" },
      result: { turns: [{ status: "lost", native_status: "unknown", agent: { status: "lost" } }] },
    });
    expect(sleepers(world)).toEqual([]);
    expect((await world.ok("agent wait next")).turns[0].text).toBe("hello");
  },
);

test("with nobody waiting, the alarm finds a dead runner and the queue moves on", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  const gate = world.gate();
  await world.ok("agent run", gate.prompt);
  await world.ok("agent run --gc immediate", "@write moved on");
  await gate.reached();
  kill(runners(world)[0].pid);
  await expect.poll(() => world.exists("moved")).toBe(true);
  await expect.poll(world.processes).toEqual([]);
});

test("when the caller is killed the turn finishes, and can be read", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const asking = world.start("agent ask --name a", `${gate.prompt}\ndone`);
  await gate.reached();
  asking.child.kill("SIGKILL");
  await asking.done;
  gate.open();
  expect((await world.ok("agent wait a")).turns[0].text).toBe("done");
});

test("a process that merely has a recorded pid is never signalled", async () => {
  const world = await createWorld();
  const bystander = world.run(["sleep", "600"]);
  world.onCleanUp(() => bystander.child.kill());
  const gate = world.gate();
  await world.ok("agent run --name a", gate.prompt);
  await gate.reached();
  for (const { pid, role } of world.processes()) if (role) kill(pid);
  editStore(world, `UPDATE attempts SET pid = ${bystander.child.pid}`);
  editStore(world, `UPDATE meta SET value = json_set(value, '$.pid', ${bystander.child.pid}) WHERE key = 'alarm'`);
  await world.fails("agent_lost", "agent wait a");
  await expect.poll(() => world.processes().map(({ command }) => command)).toEqual(["sleep 600"]);
});
