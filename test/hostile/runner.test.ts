import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { eventsOf } from "../conformance/trial.js";
import { createRunWorld } from "../support/runs.js";
import { editStore, withStore } from "../support/store.js";
import { installTampered } from "../support/tamper.js";
import { createWorld } from "../support/world.js";

/** Longer than any verb waits for the store. */
const LOCK_MS = 25_000;

test("turns that finish while the store is locked are completed, even past their timeouts", async () => {
  const world = await createWorld({ config: { stall_timeout: "10s", transient_retries: 0 } });
  const gate = world.gate();
  const asking = world.start("agent ask --name a", `${gate.prompt}\n@sleep 1s\ndone`);
  await gate.reached();
  editStore(world, `UPDATE turns SET deadline_at = ${Date.now() + 10_000}`);
  const holder = new Database(`${world.orcrHome}/orcr.db`, { timeout: 60_000 }).exec("BEGIN IMMEDIATE");
  gate.open();
  await sleep(LOCK_MS);
  holder.close();
  expect(await asking.outcome()).toMatchObject({ error: null, result: { status: "completed", text: "done" } });
});

test("a TUI is not taken to hang for the time that its runner waited for the store", async () => {
  const world = await createWorld({ config: { host: "tmux", start_timeout: "20s" } });
  await world.ok("agent ls");
  const asking = world.start("agent ask plum");
  const holder = new Database(`${world.orcrHome}/orcr.db`, { timeout: 60_000 });
  await expect.poll(() => holder.prepare("SELECT terminal FROM panes").pluck().get(), { interval: 5 }).toBeTruthy();
  holder.exec("BEGIN IMMEDIATE");
  await sleep(LOCK_MS);
  holder.close();
  expect(await asking.outcome()).toMatchObject({ error: null, result: { status: "completed", text: "plum" } });
});

const crashOf = (program: string, when: string) =>
  `if (process.argv[1].endsWith("${program}.cjs")) {
    const crash = function brokenPart() { throw new Error("broken " + "plum-0123456789abcdef"); };
    ${when === "at its start" ? "crash()" : 'setInterval(() => require("node:fs").existsSync(process.env.HOME + "/work/gate.reached") && crash(), 20)'};
  }`;

test.each(["at its start", "in a turn"])("a runner that crashes %s is reported, with its stack", async (when) => {
  const world = await createWorld({ env: { API_TOKEN: "plum-0123456789abcdef" } });
  installTampered(world, { prelude: crashOf("runner", when) });
  const { error } = await world.fails("agent_lost", "agent ask --name a", world.gate().prompt);
  expect(error.message).toContain(error.details.crash_file);
  expect(world.read(error.details.crash_file)).toMatch(/Error: broken \S*API_TOKEN.*\n\s+at .*brokenPart/);
  expect(withStore(world, (store) => store.prepare("SELECT launches FROM attempts").pluck().all())).toEqual([1]);
  await world.ok("agent rm a");
  expect(world.exists(error.details.crash_file)).toBe(false);
  expect(world.names("../.orcr/stderr")).toEqual([]);
});

test.each(["at its start", "in a run"])("a supervisor that crashes %s is reported, with its stack", async (when) => {
  const world = await createRunWorld();
  installTampered(world, { prelude: crashOf("supervisor", when) });
  world.save("w", "touch gate.reached; sleep 600");
  const { error } = await world.fails("run_failed", "workflow run w");
  expect(world.read(error.details.crash_file)).toMatch(/Error: broken .*\n\s+at .*brokenPart/);
});

test("a warning from Node is no crash", async () => {
  const world = await createWorld();
  const slowStart = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500)";
  installTampered(world, {
    prelude: `if (process.argv[1].endsWith("runner.cjs")) { require("node:fs").writeSync(2, "Warning"); ${slowStart}; }`,
  });
  expect((await world.ok("agent ask plum")).text).toBe("plum");
});

/** A home whose store throws at some writes. */
async function withTrigger(when: string) {
  const world = await createWorld();
  await world.ok("tick");
  editStore(world, `CREATE TRIGGER fault BEFORE ${when} BEGIN SELECT RAISE(ABORT, 'made to fail'); END`);
  return world;
}

test("a tool call that can't be recorded leaves a notice in its place, and the turn goes on", async () => {
  const world = await withTrigger("INSERT ON events WHEN new.type = 'tool_call' AND instr(new.data, 'second')");
  const turn = await world.ok("agent ask --name a", "@write first a\n@write second b\n@write third c\ndone");
  expect(turn).toMatchObject({ text: "done", files_changed: ["first", "second", "third"] });
  expect((await eventsOf(world, "a", "tool_call")).map(({ id }) => id)).toEqual(["call_1", "call_3"]);
  expect(await eventsOf(world, "a", "tool_result")).toHaveLength(3);
  expect(await eventsOf(world, "a", "notice")).toEqual([{ message: expect.stringMatching(/tool_call.*made to fail/) }]);
});

test("an edit that can't be recorded fails the turn, whose changes are still measured", async () => {
  const world = await withTrigger("INSERT ON turn_entries WHEN instr(new.entry, 'second')");
  const { result } = await world.fails("internal", "agent ask --name a", "@write first a\n@write second b\ndone");
  expect(result).toMatchObject({ status: "failed", files_changed: ["first", "second"], changes: { additions: 2 } });
  expect((await eventsOf(world, "a", "tool_call")).map(({ id }) => id)).toEqual(["call_1", "call_2"]);
});

test("an outcome that the store refuses, as a full disk does, is written once there is room", async () => {
  const world = await withTrigger("UPDATE OF ended_at ON turns");
  installTampered(world, { edits: [["SQLITE_FULL", "SQLITE_CONSTRAINT_TRIGGER"]] });
  await world.ok("agent run --name a plum");
  await expect.poll(() => eventsOf(world, "a", "message")).toHaveLength(1);
  await expect.poll(() => world.processes().filter(({ agent }) => agent)).toEqual([]);
  expect((await world.agent("a")).status).toBe("working");
  editStore(world, "DROP TRIGGER fault");
  expect((await world.ok("agent wait a")).turns).toMatchObject([{ text: "plum", stopped_processes: [] }]);
});
