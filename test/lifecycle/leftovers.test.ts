import { describe, expect, test } from "vitest";
import { eventsOf } from "../conformance/trial.js";
import { SITES, setUp } from "../sandbox/site.js";
import { createWorld, linuxTest, type World } from "../support/world.js";

const MOCK_SITES = ["headless", "tmux"].map((host) => ({ provider: "mock", host }));

/** Starts a server as the guidance of `--keep-processes` says, and returns once that has become `sleep`. */
const serving = (seconds: number) =>
  `@sh bash -c 'set -m; nohup sleep ${seconds} >/dev/null 2>&1 & until [ $(cat /proc/$!/comm) = sleep ]; do :; done'`;

const servers = (world: World) =>
  world
    .processes()
    .filter(({ command }) => /^sleep 60\d$/.test(command))
    .map(({ pid, command }) => ({ pid, command }))
    .sort((one, other) => one.pid - other.pid);
const hasRunner = (world: World) => world.processes().some(({ role }) => role?.startsWith("runner"));
const atRest = (world: World) => expect.poll(() => hasRunner(world)).toBe(false);

const bypassing = ({ provider, host }) =>
  provider === "mock"
    ? createWorld({ config: { host, permissions: "bypass" } })
    : setUp({ provider, host }, { config: { permissions: "bypass" } });

describe.each([...MOCK_SITES, ...SITES])("$provider on $host", (site) => {
  test("a turn lists the processes that are stopped with it, and no others", async () => {
    const world = await bypassing(site);
    const turn = await world.ok("agent ask --name a --gc never", `${serving(601)}\n@say started`);
    expect(turn.stopped_processes).toEqual([{ pid: expect.any(Number), command: "sleep 601" }]);
    await atRest(world);
    expect(servers(world)).toEqual([]);
    expect(await eventsOf(world, "a", "stopped")).toEqual([{ processes: turn.stopped_processes }]);
    expect((await world.ok("agent resume a", "@sh echo again")).stopped_processes).toEqual([]);
  });

  test("--keep-processes leaves them, over later turns too, until the agent ends", async () => {
    const world = await bypassing(site);
    const first = await world.ok("agent ask --name a --keep-processes", `${serving(601)}\n@say plum`);
    expect(first).toMatchObject({ stopped_processes: [], agent: { status: "idle" } });
    await atRest(world);
    expect((await world.ok("agent logs a")).messages.at(-1)).toMatchObject({ role: "assistant" });
    const second = await world.ok("agent resume a", `${serving(602)}\n@recall`);
    expect(second).toMatchObject({ stopped_processes: [], continuity: "verified", text: /plum/ });
    await atRest(world);
    const kept = servers(world);
    expect(kept).toHaveLength(2);

    await world.ok("agent kill a");
    expect(servers(world)).toEqual([]);
    const told = (await eventsOf(world, "a", "stopped")).flatMap(({ processes }) => processes);
    expect(told.toSorted((one, other) => one.pid - other.pid)).toEqual(kept);
  });
});

const IN_BACKGROUND = {
  claude: { name: "Bash", input: { command: "sleep 601", run_in_background: true } },
  codex: { name: "exec_command", input: { cmd: "sleep 601", yield_time_ms: 250 } },
};

describe.each(["workspace", "bypass"])("under %s", (permissions) => {
  test.each(SITES)("$provider on $host lists a background command without its wrappers", async (site) => {
    const world = await setUp(site, { config: { permissions, background_wait: "1ms" } });
    world.model.play({ type: "tool", ...IN_BACKGROUND[site.provider] }, { type: "text", text: "started" });
    world.model.intercept = async ({ toolResults }) => {
      if (toolResults.length > 0) await expect.poll(() => servers(world)).toHaveLength(1);
      return false;
    };
    const turn = await world.ok("agent ask hello");
    expect(turn).toMatchObject({ text: "started", stopped_processes: [{ command: "sleep 601" }] });
  });
});

test.each(SITES.filter(({ provider }) => provider === "codex"))(
  "on $host, a command that can't outlive Codex is listed under --keep-processes too",
  async (site) => {
    const world = await bypassing(site);
    world.model.play({ type: "tool", ...IN_BACKGROUND.codex }, { type: "text", text: "started" });
    world.model.intercept = async ({ toolResults }) => {
      if (toolResults.length > 0) await expect.poll(() => servers(world)).toHaveLength(1);
      return false;
    };
    await world.ok("agent ask --name a --keep-processes hello");
    // Another variable restarts a TUI.
    await world.ok("agent resume a --env FRUIT=plum hello");
    expect(servers(world)).toEqual([]);
    expect(await eventsOf(world, "a", "stopped")).toMatchObject([{ processes: [{ command: "sleep 601" }] }]);
  },
);

test("in a pane, what a hook of Claude's has started is not the turn's, and lasts as long as the TUI", async () => {
  const world = await bypassing({ provider: "claude", host: "tmux" });
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: serving(601).replace("@sh ", "") }] }] };
  world.write("../.claude/settings.json", JSON.stringify({ hooks }));
  const turn = await world.ok("agent ask --name a --gc never", serving(602));
  expect(turn.stopped_processes).toMatchObject([{ command: "sleep 602" }]);
  await atRest(world);
  expect(servers(world)).toMatchObject([{ command: "sleep 601" }]);
  await world.ok("agent kill a");
  expect(servers(world)).toEqual([]);
});

describe.each(MOCK_SITES)("on $host", (site) => {
  test("a turn that is killed, or whose runner dies, lists them too", async () => {
    const world = await bypassing(site);
    for (const name of ["killed", "lost"]) {
      await world.ok(`agent run --name ${name}`, `${serving(601)}\n@sleep 1h`);
      await world.untilAgent(name, { status: "working" });
      await expect.poll(() => servers(world)).toHaveLength(1);
      const [server] = servers(world);
      if (name === "killed") await world.ok("agent kill killed");
      else process.kill(world.processes().find(({ role }) => role?.startsWith("runner")).pid, "SIGKILL");
      const [turn] = (await world.orcr(`agent wait ${name}`)).result.turns;
      expect(turn).toMatchObject({ status: name, stopped_processes: expect.arrayContaining([server]) });
      await atRest(world);
      await expect.poll(() => servers(world)).toEqual([]);
    }
  });

  test("kept processes go when their agent loses bypass", async () => {
    const world = await bypassing(site);
    await world.ok("agent ask --name a --keep-processes", serving(601));
    await atRest(world);
    expect(servers(world)).toHaveLength(1);
    await world.ok("agent mode a read_only");
    expect(servers(world)).toEqual([]);
    expect(await eventsOf(world, "a", "stopped")).toMatchObject([{ processes: [{ command: "sleep 601" }] }]);
  });

  test("a turn that ends its agent lists what earlier turns kept", async () => {
    const world = await bypassing(site);
    await world.ok("agent ask --name a --keep-processes", serving(601));
    const kept = servers(world);
    expect((await world.fails("agent_failed", "agent resume a @fail")).result.stopped_processes).toEqual(kept);
    await expect.poll(world.processes).toEqual([]);
  });

  test("kept processes go when their agent is reaped, with no further command", async () => {
    const world = await createWorld({ config: { host: site.host, park_after: "1ms", reap_after: "1s" } });
    await world.ok("agent ask --name a --permissions bypass --keep-processes", serving(601));
    await expect.poll(world.processes).toEqual([]);
    expect(await eventsOf(world, "a", "stopped")).toMatchObject([{ processes: [{ command: "sleep 601" }] }]);
  });
});

test("kept processes outlive a TUI that is restarted", async () => {
  const world = await bypassing(MOCK_SITES[1]);
  await world.ok("agent ask --name a --keep-processes", serving(601));
  const kept = servers(world);
  await world.ok("agent resume a --env FRUIT=plum hello");
  await atRest(world);
  expect(servers(world)).toEqual(kept);
  expect(kept).toHaveLength(1);
});

linuxTest("a check can still reach what the agent started", async () => {
  const world = await bypassing(MOCK_SITES[0]);
  const turn = await world.ok(
    "agent ask --retries 0",
    "@sh sleep 601 >/dev/null & echo $!",
    "--check",
    "kill -0 $(cat)",
  );
  expect(turn).toMatchObject({ semantic_outcome: "validated", stopped_processes: [{ pid: Number(turn.text) }] });
});

test("a turn that never ran has stopped nothing, and one that runs doesn't know yet", async () => {
  const world = await createWorld({ config: { max_live: 1 } });
  for (const name of ["a", "b"]) await world.ok(`agent run --name ${name}`, "@sleep 1h");
  await world.ok("agent kill b");
  const { turns } = (await world.orcr("agent wait a b --wait 1ms")).result;
  expect(turns.map(({ stopped_processes }) => stopped_processes)).toEqual([null, []]);
});

linuxTest("a secret in a command line is redacted", async () => {
  const world = await createWorld({ env: { API_TOKEN: "sleep-6010000000000001" } });
  const turn = await world.ok("agent ask", "@sh sh -c 'sleep 601; :' $API_TOKEN >/dev/null &");
  expect(turn.stopped_processes[0].command).toContain("API_TOKEN");
  expect(JSON.stringify(turn)).not.toContain(world.env.API_TOKEN);
});

linuxTest.each(MOCK_SITES)("on $host, it is redacted too when its agent has ended first", async (site) => {
  const world = await bypassing(site);
  const secret = "sleep-6010000000000001";
  const prompt = "@sh sh -c 'sleep 601; :' $API_TOKEN >/dev/null &";
  await world.ok(`agent ask --name kept --keep-processes --env API_TOKEN=${secret}`, prompt);
  await world.ok(`agent run --name busy --env API_TOKEN=${secret}`, `${prompt}\n@sleep 1h`);
  await expect.poll(() => servers(world)).toHaveLength(2);
  await world.ok("agent kill kept busy");
  for (const name of ["kept", "busy"]) {
    const told = JSON.stringify(await eventsOf(world, name, "stopped"));
    expect(told).toContain("[API_TOKEN]");
    expect(told).not.toContain(secret);
  }
});

test("--keep-processes is refused where a sandbox would end them", async () => {
  const world = await createWorld();
  expect((await world.fails("unsupported", "agent ask --keep-processes hello")).error.hint).toContain("bypass");
});
