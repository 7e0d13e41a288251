import { describe, expect, test } from "vitest";
import { Core } from "../support/core.js";
import { attach, effects, FAILURE, logged, MINUTE, promptOf, statuses, waitFor, working } from "../support/examples.js";
import type { Runner } from "../support/runner.js";

const IMMEDIATE = { settings: { gc: "immediate" } };
const TIMEOUT = { options: { timeout_ms: MINUTE } };

/** The ways in which a turn ends badly: the turn's status and error code, and its agent's status and exit reason. */
const BAD_ENDS: [string, (core: Core, runner: Runner) => unknown, string, string, string | null][] = [
  ["failed", (_, runner) => runner.fail(FAILURE), "agent_failed", "ended", "failed"],
  ["killed", (core, runner) => core.kill(runner), "agent_stopped", "ended", "killed"],
  [
    "timed_out",
    (_, runner) => runner.end({ type: "DeadlinePassed", deadline: "timeout" }),
    "timeout",
    "ended",
    "timeout",
  ],
  ["lost", (_, runner) => runner.exit(), "agent_lost", "lost", null],
];

test("a completed turn leaves its agent idle, with its environment", () => {
  const core = new Core();
  const a = working(core, TIMEOUT);
  core.advance(1000);
  a.complete("All good");
  expect(core.turn(a)).toMatchObject({ status: "completed", text: "All good", ended_at: core.now, deadline_at: null });
  expect(logged(core, a, "outcome")).toEqual([{ status: "completed", error: null }]);
  expect(core.agent(a)).toMatchObject({ status: "idle", ended_at: null });
  expect(core.files.has(a.id)).toBe(true);
});

test.each(BAD_ENDS)(
  "a turn that is %s ends its agent, and deletes its environment",
  (turn, end, code, status, exit_reason) => {
    const core = new Core();
    const a = working(core, { name: "a", settings: { gc: "never" }, ...TIMEOUT });
    end(core, a);
    expect(core.turn(a)).toMatchObject({
      status: turn,
      error: { code, hint: expect.stringContaining("/a --recover") },
    });
    expect(core.agent(a)).toMatchObject({ status, exit_reason, ended_at: core.now });
    expect(core.files.has(a.id)).toBe(false);
    expect(effects(core, "WakeRunners")).toHaveLength(1);
  },
);

test.each(BAD_ENDS)("a turn that is %s takes its agent's descendants with it, unless detached", (_, end) => {
  const core = new Core();
  const parent = working(core, { name: "team/parent" });
  const [child, detached] = [
    working(core, { as: parent, name: "child" }),
    working(core, { as: parent, detached: true }),
  ];
  const [grandchild, spared] = [working(core, { as: child, name: "grandchild" }), working(core, { as: detached })];
  end(core, parent);
  expect(statuses(core, child, grandchild, detached, spared)).toEqual(["ended", "ended", "working", "working"]);
  expect(core.turn(grandchild).error.message).toBe("team/grandchild was killed because team/child ended.");
});

test("the runs that a killed agent started are stopped", () => {
  const core = new Core();
  const parent = working(core);
  core.startRun({ as: parent });
  core.kill(parent);
  expect(core.store.runs.supervised()).toMatchObject([{ status: "stopped", ended_at: core.now }]);
});

test("a queued agent is killed without ever starting", () => {
  const core = new Core({ max_live: 1 });
  const [first, second] = [working(core), core.start()];
  core.dispatchWhole({
    type: "TaskRequested",
    task: { do: "kill", why: "" },
    nodes: [first, second].map((one) => core.agent(one)),
  });
  expect(core.turn(second)).toMatchObject({ status: "killed", delivery: "not_sent", stopped_processes: [] });
  expect(core.starting).toEqual([]);
});

test("the first outcome stands, whatever the runner reports afterwards", () => {
  const core = new Core();
  const a = working(core);
  core.kill(a);
  a.report({ type: "message", text: "late" }).complete().exit();
  core.kill(a);
  expect(logged(core, a, "outcome")).toMatchObject([{ status: "killed" }]);
  expect(logged(core, a, "message")).toEqual([]);
});

test("a turn that is killed keeps the answer so far", () => {
  const core = new Core();
  const a = working(core).report({ type: "awaiting", commands: ["make"], text: "so far", fresh: true });
  core.kill(a);
  expect(core.turn(a).text).toBe("so far");
});

test("a killed turn's prompt is not sent to an agent that comes back", () => {
  const core = new Core();
  const a = core.start({ prompt: "first" });
  core.kill(a);
  core.resume(a, { prompt: "second", recover: true });
  expect(promptOf(core, a)).toBe("second");
});

describe("under --gc immediate an agent", () => {
  test("ends as soon as a turn completes", () => {
    const core = new Core();
    const a = working(core, IMMEDIATE).complete();
    expect(core.agent(a)).toMatchObject({ status: "ended", exit_reason: "completed" });
  });

  test("stays idle after an interrupt", () => {
    const core = new Core();
    const a = core.start(IMMEDIATE);
    core.interrupt(a);
    expect(core.agent(a).status).toBe("idle");
  });

  test("stays for a running child, hears of it, and then ends", () => {
    const core = new Core();
    const parent = working(core, IMMEDIATE);
    const child = working(core, { as: parent });
    parent.complete().exit();
    expect(core.agent(parent).status).toBe("idle");
    child.complete();
    core.working(parent).complete();
    expect([core.turn(parent).number, core.agent(parent).exit_reason]).toEqual([2, "completed"]);
  });

  test("doesn't stay for a child that is blocked, and doesn't take that with it", () => {
    const core = new Core();
    const parent = working(core, IMMEDIATE);
    const child = working(core, { as: parent }).ask();
    parent.complete().exit();
    core.working(parent).complete();
    expect(statuses(core, parent, child)).toEqual(["ended", "blocked"]);
  });

  test("ends with no further turn when the descendant that it stayed for is killed", () => {
    const core = new Core();
    const top = working(core, IMMEDIATE);
    const middle = working(core, { as: top, ...IMMEDIATE });
    const bottom = working(core, { as: middle });
    core.dispatch({ type: "ReportsReceived", caller: core.caller(top), turns: [core.turn(middle.complete())] });
    top.complete();
    expect(statuses(core, top, middle)).toEqual(["idle", "idle"]);
    core.kill(bottom);
    expect([top, middle].map((one) => core.agent(one).exit_reason)).toEqual(["completed", "completed"]);
    expect(core.turn(top).number).toBe(1);
  });

  test("ends with no further turn once a verb has reported the child that it stayed for", () => {
    const core = new Core();
    const parent = working(core, IMMEDIATE);
    const child = working(core, { as: parent });
    const endWait = waitFor(core, parent.complete().exit(), [child]);
    core.dispatch({ type: "ReportsReceived", caller: core.caller(parent), turns: [core.turn(child.complete())] });
    endWait();
    expect([core.agent(parent).exit_reason, core.turn(parent).number]).toEqual(["completed", 1]);
  });

  test("stays until the person who is attached has left", () => {
    const core = new Core();
    const a = working(core, IMMEDIATE);
    const leave = attach(core, a);
    a.complete().exit();
    expect(core.agent(a).status).toBe("idle");
    leave();
    expect(core.agent(a).exit_reason).toBe("completed");
  });
});
