import { expect, test } from "vitest";
import { deadlinesOf } from "../../../src/core/attempts/deadlines.js";
import { Core } from "../support/core.js";
import { attach, HOUR, MINUTE, promptOf, working } from "../support/examples.js";
import type { Runner } from "../support/runner.js";

/** The runner's turn, once it has looked at the clock after this long. */
function after(core: Core, ms: number, runner: Runner) {
  core.now += ms;
  return core.turn(runner.look());
}

test("--timeout ends the turn and its agent when it has run that long", () => {
  const core = new Core();
  const a = working(core, { options: { timeout_ms: MINUTE } });
  expect(after(core, MINUTE - 1, a).status).toBe("running");
  expect(after(core, 1, a)).toMatchObject({
    status: "timed_out",
    error: { code: "timeout", details: { of: "turn", timeout_ms: MINUTE } },
  });
  expect(core.agent(a).exit_reason).toBe("timeout");
});

test("time in the queue doesn't count", () => {
  const core = new Core({ max_live: 1 });
  const [first, second] = [working(core), core.start({ options: { timeout_ms: MINUTE } })];
  core.advance(5 * MINUTE);
  first.complete();
  expect(core.turn(second).deadline_at).toBe(core.now + MINUTE);
});

test("a retry gets no new time", () => {
  const core = new Core();
  const a = working(core, { options: { timeout_ms: MINUTE, retries: 1 } });
  core.advance(MINUTE - 1);
  expect(after(core, 1, core.working(a.reject().exit())).status).toBe("timed_out");
});

test("a model that is silent for stall_timeout ends the turn, and each sign of life begins that anew", () => {
  const core = new Core({ transient_retries: 0 });
  const a = working(core);
  after(core, 9 * MINUTE, a);
  a.report({ type: "message", text: "Still here." });
  expect(after(core, 9 * MINUTE, a).status).toBe("running");
  expect(after(core, MINUTE, a)).toMatchObject({
    status: "timed_out",
    error: { code: "timeout", details: { of: "stall" } },
  });
  expect(core.agent(a).exit_reason).toBe("timeout");
});

test("a turn that waits for an answer or for a slot doesn't stall", () => {
  const core = new Core({ max_live: 1, question_hold: HOUR });
  const a = working(core).ask();
  const deadlines = () =>
    deadlinesOf(core, a.rows, { startingSince: null, silentSince: core.now }).map(({ name }) => name);
  expect(deadlines()).toEqual(["question_hold"]);
  working(core);
  core.answer(a, { text: "SQLite" });
  expect(deadlines()).toEqual([]);
});

test("a provider that opens no session within start_timeout fails the turn", () => {
  const core = new Core({ start_timeout: 5000 });
  const a = core.runner(core.start()).look();
  expect(after(core, 4999, a).status).toBe("running");
  expect(after(core, 1, a)).toMatchObject({
    status: "failed",
    error: { code: "agent_failed", details: { start_timeout_ms: 5000 } },
  });
});

test("after question_hold the provider goes and the turn stays blocked, and a new prompt may replace the answer", () => {
  const core = new Core();
  const a = working(core, { options: { timeout_ms: MINUTE } }).ask();
  after(core, 10 * MINUTE - 1, a);
  expect(() => core.resume(a)).toThrow("is waiting for an answer");
  expect([after(core, 1, a).status, a.rows]).toEqual(["blocked", null]);
  core.resume(a.exit(), { prompt: "Forget that." });
  expect([promptOf(core, a), core.turn(a).number]).toEqual(["Forget that.", 2]);
});

test("an answer that comes just before question_hold is reported keeps its provider", () => {
  const core = new Core();
  const a = working(core).ask();
  core.answer(a, { text: "SQLite" });
  expect(a.end({ type: "DeadlinePassed", deadline: "question_hold" }).look().answers).toHaveLength(1);
});

test("a question stays open while a person is attached", () => {
  const core = new Core();
  const a = working(core).ask();
  attach(core, a);
  after(core, 9 * HOUR, a);
  expect(a.rows).not.toBeNull();
});
