import { describe, expect, test } from "vitest";
import { allWork, isOverdue, isStuck } from "../../../src/core/workers/workers.js";
import { Core, idOf } from "../support/core.js";
import { effects, HOUR, MINUTE, working } from "../support/examples.js";
import { Crash } from "../support/machine.js";
import type { Runner } from "../support/runner.js";

/** Lets every worker that is started fail to come, until no other is. Returns how many were. */
function neverCome(core: Core) {
  let starts = 0;
  for (; core.starting.length > 0; starts++) {
    core.starting.length = 0;
    core.advance(MINUTE);
  }
  return starts;
}

function startRun(core: Core) {
  core.startRun();
  return core.store.runs.supervised()[0];
}

test("only one worker gets the work", () => {
  const core = new Core();
  core.start();
  startRun(core);
  const claims = core.starting.map(({ kind, token }) =>
    [1, 2].map((pid) => core.dispatch({ type: "WorkerStarted", kind, token, pid })),
  );
  expect(claims).toEqual([
    [true, false],
    [true, false],
  ]);
  expect(allWork(core.store).map(({ kind, row }) => [kind, row.pid])).toEqual([
    ["supervisor", 1],
    ["runner", 1],
  ]);
});

test("a runner that comes after its turn was killed gets nothing", () => {
  const core = new Core();
  core.kill(core.start());
  expect([core.claim(), allWork(core.store)]).toEqual([false, []]);
});

test.each([
  ["runner", (core: Core) => core.start()],
  ["supervisor", (core: Core) => core.startRun()],
])("the sweep starts the %s of a verb that died between its commit and that start", (kind, verb) => {
  const core = new Core();
  core.onCommit = () => {
    core.onCommit = () => {};
    throw new Crash();
  };
  expect(() => verb(core)).toThrow(Crash);
  // The next verb sweeps. The worker may only be slow, so that just sets the alarm.
  core.sweep();
  expect(core.starting).toEqual([]);
  core.advance(10_000);
  expect(core.starting).toMatchObject([{ kind }]);
  expect(core.claim()).toBe(true);
});

test("of a slow runner and its replacement one gets the turn, whose prompt is sent once", () => {
  const core = new Core();
  const a = core.start();
  core.advance(10_000);
  expect([core.claim(), core.claim()]).toEqual([true, false]);
  expect(core.working(a).complete().taken).toHaveLength(1);
});

test("a report of a missing worker does nothing if that has come, or another sweep has replaced it", () => {
  const core = new Core();
  core.start();
  core.start();
  const seen = allWork(core.store);
  core.starting.length = 0;
  core.dispatch({ type: "WorkerStarted", kind: "runner", token: seen[0].token, pid: 1 });
  for (const work of [...seen, ...seen]) core.dispatch({ type: "WorkerMissing", seen: work, stack: null });
  expect(core.starting).toMatchObject([{ token: seen[1].token }]);
});

test("a worker is overdue also when the clock has been set back", () => {
  const core = new Core();
  core.start();
  const [work] = allWork(core.store);
  expect([0, MINUTE, -HOUR].map((ms) => isOverdue(work, core.now + ms))).toEqual([false, true, true]);
});

test("a turn for which no runner will start is lost after five tries", () => {
  const core = new Core();
  const a = core.start();
  expect(neverCome(core)).toBe(5);
  expect(core.turn(a)).toMatchObject({ status: "lost", delivery: "not_sent", error: { code: "agent_lost" } });
  expect(allWork(core.store)).toEqual([]);
});

test("a run for which no supervisor will start fails", () => {
  const core = new Core();
  const { id } = startRun(core);
  expect(neverCome(core)).toBe(5);
  expect([core.store.runs.get(id).status, allWork(core.store)]).toEqual(["failed", []]);
});

test("a runner that crashes before its claim is not started again, and its stack is kept", () => {
  const core = new Core();
  const a = core.start();
  const [seen] = allWork(core.store);
  core.dispatch({ type: "WorkerMissing", seen, stack: "SyntaxError" });
  expect(core.turn(a)).toMatchObject({ status: "lost", error: { details: { crash_file: `/env/crashes/${idOf(a)}` } } });
  expect([effects(core, "StartWorker"), effects(core, "RemoveStderr").length]).toEqual([[], 1]);
});

test("a dead supervisor's run is lost, its queued turns never start, and another supervisor clears up", () => {
  const core = new Core({ max_live: 1 });
  const run = startRun(core);
  core.claim();
  const [, queued] = [working(core, { as: run }), core.start({ as: run })];
  core.locks.clear();
  core.sweep();
  expect(core.store.runs.get(run.id).status).toBe("lost");
  expect(core.turn(queued)).toMatchObject({ status: "interrupted", started_at: null });
  expect(core.starting).toMatchObject([{ kind: "supervisor" }]);
});

test("a halted run gets another supervisor even after a crash, since its processes must be stopped", () => {
  const core = new Core();
  core.startRun();
  core.claim();
  core.locks.clear();
  core.sweep();
  core.dispatch({ type: "WorkerMissing", seen: allWork(core.store)[0], stack: "TypeError" });
  expect(effects(core, "StartWorker")).toMatchObject([{ kind: "supervisor" }]);
});

describe("a runner is taken to be stuck", () => {
  test.each<[string, string, (core: Core, runner: Runner) => unknown]>([
    ["a kill", "killed", (core, runner) => core.kill(runner)],
    ["an interrupt that it doesn't hear", "interrupted", (core, runner) => core.interrupt(runner)],
    ["its turn's timeout", "timed_out", (core) => core.advance(HOUR)],
  ])("five seconds after %s", (_, status, act) => {
    const core = new Core();
    const a = working(core, { options: { timeout_ms: HOUR } });
    act(core, a);
    const [work] = allWork(core.store);
    expect([4999, 5000].map((ms) => isStuck(core.store, work, core.now + ms))).toEqual([false, true]);
    core.advance(10_000);
    expect([core.turn(a).status, allWork(core.store)]).toEqual([status, []]);
  });

  test("never while nothing is asked of it, and nor is the supervisor of a running command", () => {
    const core = new Core();
    working(core);
    startRun(core);
    expect(allWork(core.store).map((work) => isStuck(core.store, work, core.now + HOUR))).toEqual([false, false]);
  });
});
