import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { CLAUDE } from "../conformance/subjects.js";
import { machineFor } from "../conformance/trial.js";
import { type Part, reply } from "../support/model/script.js";
import { createWorld, type World } from "../support/world.js";

const SERVER = "sleep 86400";

const inBackground = (command: string): Part => ({
  type: "tool",
  name: "Bash",
  input: { command, run_in_background: true },
});
const servers = (world: World) => world.processes().filter(({ command }) => command === SERVER);
const untilAwaiting = (world: World, detail: string) =>
  world.untilAgent("a", { status: "working", activity: { kind: "waiting_for_background", detail } });

describe.each(["headless", "tmux"])("claude on %s", (host) => {
  const setUp = (config = {}) =>
    createWorld(machineFor(CLAUDE, { config: { host, permissions: "bypass", ...config } }));
  /** A TUI stays open, and hears that its command has ended. */
  const untilUnwoken = (world: World) =>
    host === "headless" ||
    expect.poll(() => world.sh("grep -q 'is not woken' ~/.claude/projects/*/*.jsonl")).toMatchObject({ code: 0 });

  test("the answer so far shows while a command is awaited, and the reply to its outcome replaces that", async () => {
    const world = await setUp();
    const gate = world.gate();
    const command = "until [ -e gate.open ]; do sleep 0.05; done";
    world.model.play(reply([inBackground(command)]), reply(["started"]), reply(["still going"]), reply(["finished"]));
    await world.ok("agent run --name a hello");
    await untilAwaiting(world, command);
    expect((await world.ok("agent inspect a")).turn).toMatchObject({ status: "running", text: "started" });

    expect(await world.ok("agent send a --now well?")).toMatchObject({ disposition: "joined_turn" });
    await expect.poll(async () => (await world.ok("agent inspect a")).turn.text).toBe("still going");
    gate.open();
    expect((await world.ok("agent wait a")).turns).toMatchObject([{ status: "completed", text: "finished" }]);
  });

  test.each([
    inBackground(SERVER),
    { type: "tool", name: "Monitor", input: { command: SERVER, description: "logs", timeout_ms: 600_000 } } as Part,
  ])("after background_wait the turn completes, and Claude is not woken for its $name", async (call) => {
    const world = await setUp({ background_wait: "3s" });
    world.model.play(reply([call]), reply(["started"]), reply(["next"]));
    const turn = await world.ok("agent ask --name a --gc never hello");
    expect(turn).toMatchObject({ status: "completed", text: "started" });
    expect(turn.stopped_processes).toContainEqual({
      pid: expect.any(Number),
      command: expect.stringContaining(SERVER),
    });
    await expect.poll(() => servers(world)).toEqual([]);
    await untilUnwoken(world);

    expect(await world.ok("agent resume a hello")).toMatchObject({ turn_number: 2, text: "next" });
    expect(world.model.requests).toHaveLength(3);
  });

  test("a later command gets a wait of its own, however long ago the first was awaited", async () => {
    const world = await setUp({ background_wait: "8s" });
    const command = "until rm go; do sleep 0.05; done";
    const round = (text: string) => [reply([inBackground(command)]), reply([text])];
    const work = reply([{ type: "shell", command: "sleep 8" }]);
    world.model.play(...round("first"), work, ...round("second"), reply(["passed"]));
    await world.ok("agent run --name a hello");
    for (const text of ["first", "second"]) {
      await expect.poll(async () => (await world.ok("agent inspect a")).turn.text).toBe(text);
      await world.sh("touch go");
    }
    expect((await world.ok("agent wait a")).turns).toMatchObject([{ text: "passed", stopped_processes: [] }]);
  });

  test("a command that ends during the caller's check doesn't wake Claude", async () => {
    const world = await setUp({ background_wait: "1ms" });
    world.model.play(reply([inBackground("until [ -e go ]; do sleep 0.05; done; touch gone")]), reply(["started"]));
    const check = "touch go; until [ -e gone ]; do sleep 0.05; done; sleep 2";
    expect(await world.ok("agent ask hello --check", check)).toMatchObject({ semantic_outcome: "validated" });
    expect(world.model.requests).toHaveLength(2);
  });

  test("nor does a user's hook in the background set it to work then", async () => {
    const world = await setUp();
    const command = "[ -e gone ] && exit 0; until [ -e go ]; do sleep 0.05; done; touch gone; echo Go on >&2; exit 2";
    const hooks = { Stop: [{ hooks: [{ type: "command", asyncRewake: true, command }] }] };
    world.write("../.claude/settings.json", JSON.stringify({ hooks }));
    world.model.play(reply(["done"]), reply([{ type: "shell", command: "touch worked" }]), reply(["more"]));
    world.model.intercept = () => sleep(1000, false);
    const check = "touch go; until [ -e gone ]; do sleep 0.05; done; sleep 3";
    expect((await world.ok("agent ask hello --check", check)).text).toBe("done");
    expect(world.exists("worked")).toBe(false);
  });

  test("nor does a subagent wake for its own command", async () => {
    const world = await setUp({ background_wait: "1s" });
    const task = {
      description: "serve",
      prompt: `@tool Bash ${JSON.stringify({ command: SERVER, run_in_background: true })}`,
    };
    await world.ok("agent ask --name a --gc never", `@tool Agent ${JSON.stringify(task)}`);
    await expect.poll(() => world.processes().filter(({ agent }) => agent === "a")).toEqual([]);
    expect(world.model.requests).toHaveLength(5);
  });

  test("an interrupt ends the wait, without an answer", async () => {
    const world = await setUp();
    world.model.play(reply([inBackground(SERVER)]), reply(["started"]), reply(["next"]));
    await world.ok("agent run --name a --gc never hello");
    await untilAwaiting(world, SERVER);
    expect(await world.ok("agent interrupt a")).toMatchObject({ status: "interrupted", text: null });
    await expect.poll(() => servers(world)).toEqual([]);
    await untilUnwoken(world);
    expect(await world.ok("agent resume a hello")).toMatchObject({ turn_number: 2, text: "next" });
    expect(world.model.requests).toHaveLength(3);
  });

  test("with --keep-processes it is not waited for, and runs through later turns until the agent ends", async () => {
    const world = await setUp();
    world.model.play(reply([inBackground(SERVER)]), reply(["started"]), reply(["next"]));
    expect((await world.ok("agent ask --name a --gc never --keep-processes hello")).text).toBe("started");
    expect(await world.ok("agent resume a hello")).toMatchObject({ turn_number: 2, text: "next" });
    expect(JSON.stringify(world.model.requests.at(-1).body)).toContain('"started"');
    expect(servers(world)).toHaveLength(1);
    await world.ok("agent kill a");
    await expect.poll(() => servers(world)).toEqual([]);
  });

  test("it can't schedule a prompt for itself, and a prompt that looks like its own is taken", async () => {
    const world = await setUp();
    const wakeup = { delaySeconds: 60, reason: "To go on", prompt: "again" };
    const { text } = await world.ok("agent ask --name a --gc never", `@tool ScheduleWakeup ${JSON.stringify(wakeup)}`);
    expect(text).toMatch(/turned off/);
    expect((await world.ok("agent resume a <task-notification>")).text).toBe("<task-notification>");
  });
});
