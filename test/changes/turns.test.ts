import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MOCK } from "../conformance/subjects.js";
import { working } from "../delegation/family.js";
import { TMUX } from "../panes/hosts.js";
import { setUp as setUpDesk } from "../panes/setup.js";
import { script, setUp } from "../sandbox/site.js";
import { filesIn } from "../support/files.js";
import { kill } from "../support/machine.js";
import { editStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";
import { COMMIT, listOf } from "./scenes.js";

const newest = async (world: World, path: string) => (await world.ok("agent inspect", path)).turn;
const runnerOf = (world: World) => world.processes().find(({ role }) => role?.startsWith("runner"));

test("a turn has its changes however it ends, with what a process that it left wrote last", async () => {
  const world = await createWorld();
  const endings: Record<string, (name: string) => Promise<unknown>> = {
    killed: (name) => world.ok("agent kill", name),
    interrupted: (name) => world.ok("agent interrupt", name),
    timed_out: async () => editStore(world, "UPDATE turns SET deadline_at = 1 WHERE status = 'running'"),
    async lost() {
      kill(runnerOf(world).pid);
    },
  };
  for (const [name, end] of Object.entries(endings)) {
    const gate = world.gate(`../${name}`);
    await expect.poll(() => runnerOf(world)).toBeUndefined();
    await world.ok(`agent run --name ${name}`, `@sh touch ${name}\n${gate.prompt}`);
    await gate.reached();
    await end(name);
    const { turns } = (await world.orcr("agent wait", name)).result;
    expect(turns).toMatchObject([{ status: name, files_changed: [name], changes: { shared: false } }]);
  }
  const failed = await world.fails("agent_failed", "agent ask", "@sh touch failed\n@fail no");
  expect(listOf(failed.result)).toEqual(["added failed"]);

  const writer = "trap 'touch left; exit' TERM; touch ../ready; while :; do sleep 0.05; done";
  const leave = `@sh (${writer}) >/dev/null 2>&1 & until [ -e ../ready ]; do sleep 0.05; done`;
  expect(listOf(await world.ok("agent ask", leave))).toEqual(["added left"]);

  const blocked = await world.orcr("agent ask --name b", "@sh touch asked\n@ask Go on?\n@sh touch answered");
  expect(blocked.result).toMatchObject({ status: "blocked", changes: null });
  expect(listOf(await world.ok("agent diff b"))).toEqual(["added asked"]);
  expect(listOf(await world.ok("agent answer b yes"))).toEqual(["added answered", "added asked"]);
});

test("a read-only agent runs no git, until it is let write in the middle of its turn", async () => {
  const world = await createWorld();
  world.write("../bin/git", `#!/bin/sh\ntouch ${world.home}/ran\nexec ${world.stage}/system/git "$@"\n`, 0o755);
  world.write("old", "");
  const quiet = await world.ok("agent ask --permissions read_only hi");
  expect(quiet.changes).toEqual({ files: [], additions: 0, deletions: 0, shared: false });
  const gate = world.gate("../gate");
  // The provider is restarted without its prompt, so the check tells it what to do.
  const check = "test -e new || { echo; echo @write new x; false; }";
  await world.ok("agent run --name a --permissions read_only --check", check, gate.prompt);
  await gate.reached();
  expect([world.exists("../ran"), world.exists(join(world.orcrHome, "snapshots"))]).toEqual([false, false]);
  await world.ok("agent mode a edit");
  gate.open();
  expect(listOf((await world.ok("agent wait a")).turns[0])).toEqual(["added new"]);
});

test("a provider that opens its session before the snapshot is taken gives the same events as a slower one", async () => {
  const config = { permissions: "bypass", providers: { teed: { acp: ["teed"] } } };
  const world = await createWorld({ config, programs: ["scripted-acp"] });
  world.write("../bin/teed", `#!/bin/sh\nscripted-acp | tee ${world.home}/said`, 0o755);
  const opened = `until grep -qs sessionId ${world.home}/said; do sleep 0.05; done`;
  world.write("../bin/git", `#!/bin/sh\n${opened}\nexec ${world.stage}/system/git "$@"\n`, 0o755);
  const { lines, result } = await world.orcr("agent ask -a teed --stream", "@sh touch new");
  expect(listOf(result)).toEqual(["added new"]);
  const steps = lines.filter(({ type }) => type === "delivery" || type === "session");
  expect(steps.map(({ type, data }) => data.delivery ?? type)).toEqual(["unknown", "session", "confirmed"]);
});

test("changes are shared with another that may write there, but not with a descendant", async () => {
  const world = await createWorld();
  await world.sh(`mkdir sub; touch sub/a; ${COMMIT}`);
  const sharedOf = async (flags: string, by = {}) => (await world.ok(`agent ask ${flags} hi`, by)).changes.shared;
  const parent = await working(world, "parent");
  expect(await sharedOf("--cwd sub", parent.as)).toBe(true);
  expect(await sharedOf("--permissions read_only")).toBe(false);
  expect(await sharedOf("--worktree")).toBe(false);
  parent.open();
  expect((await world.ok("agent wait parent")).turns[0].changes.shared).toBe(false);

  const first = await working(world, "first", "--cwd sub");
  expect(await sharedOf("--name second")).toBe(true);
  first.open();
  expect((await world.ok("agent wait first")).turns[0].changes.shared).toBe(true);

  const { items } = await world.ok("fanout --concurrency 1 --items", '["x","y"]', "@sh touch {item}");
  expect(items).toMatchObject(["x", "y"].map((path) => ({ turn: { changes: { shared: false, files: [{ path }] } } })));
});

test("past a limit, or without git, the turn runs and says why its changes are unknown", async () => {
  const world = await createWorld();
  const expectUnknown = async (why: string, prompt: string, options = {}) => {
    const { result, warnings } = await world.orcr("agent ask --name a", `${prompt}\n@write note x`, options);
    expect(result).toMatchObject({ status: "completed", changes: null, files_changed: ["note"] });
    expect(warnings).toEqual([expect.stringContaining(why)]);
  };
  await expectUnknown("2147483648 bytes", "@sh truncate -s 3G huge");
  await expectUnknown("2147483648 bytes", "@sh rm huge");
  for (const verb of ["diff", "undo"])
    expect((await world.fails("invalid_state", `agent ${verb} a`)).error.message).toContain("2147483648 bytes");

  const tools = world.mkdir("../tools");
  for (const name of readdirSync(join(world.stage, "system")))
    if (name !== "git") symlinkSync(join(world.stage, "system", name), join(tools, name));
  await expectUnknown("git is not on the PATH", "", { env: { PATH: tools } });
});

test("orcr's home, hidden paths and unreadable files are left out, and deleting the agents frees all", async () => {
  const world = await createWorld();
  await world.sh("mkdir ../.ssh; echo old > ../.ssh/key; echo old > closed; chmod 0 closed");
  const prompt = "@sh echo new | tee .ssh/key .netrc seen; chmod 600 work/closed";
  expect(listOf(await world.ok("agent ask --name a --cwd ..", prompt))).toEqual(["added seen"]);
  await world.ok("agent ask --name b", "@sh touch other");
  await world.ok("agent undo b");
  await world.ok("agent rm a");
  expect(listOf(await world.ok("agent diff b"))).toEqual(["added other"]);
  await world.ok("prune --older-than 1ms");
  expect(filesIn(join(world.orcrHome, "snapshots"))).toEqual([]);
});

test("what a person types in a pane has its changes", async () => {
  const desk = await setUpDesk(MOCK, TMUX);
  await desk.ok("agent ask --name a --gc never", "@sh touch first");
  await desk.untilUnattended();
  desk.write("between", "");
  await desk.type("a", "@sh touch typed");
  await desk.untilTurn("a", { turn_number: 2, origin: "person", status: "completed" });
  expect(listOf(await newest(desk, "a"))).toEqual(["added typed"]);
});

test.each(["claude", "codex"])(
  "a command of the real %s has its changes, and its sandbox has none",
  async (provider) => {
    const world = await setUp({ provider, host: "headless" });
    await world.sh(`echo 1 > a; echo old > gone; ${COMMIT}`);
    const opened = join(world.cwd, ".git/go-on");
    const commands = ["sed -i s/1/2/ a; rm gone; echo new > fresh", `until [ -e ${opened} ]; do sleep 0.05; done`];
    await world.ok("agent run --name a", script(world, ...commands));
    await expect.poll(() => world.exists("fresh") && world.read("fresh")).toBe("new\n");
    const expected = ["modified a", "added fresh", "deleted gone"];
    expect(listOf(await world.ok("agent diff a"))).toEqual(expected);
    world.write(opened, "");
    const [turn] = (await world.ok("agent wait a")).turns;
    expect([listOf(turn), turn.files_changed]).toEqual([expected, ["a", "fresh", "gone"]]);
  },
);
