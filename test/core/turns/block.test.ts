import { describe, expect, test } from "vitest";
import { Core } from "../support/core.js";
import { effects, HOUR, logged, MINUTE, promptOf, statuses, usageLimit, working } from "../support/examples.js";
import { QUESTION } from "../support/runner.js";

test("a question blocks the turn, which gives up its slot and keeps its provider", () => {
  const core = new Core({ max_live: 1 });
  const [a, b] = [working(core), core.start()];
  a.ask();
  expect(core.turn(a)).toMatchObject({ status: "blocked", blocked: QUESTION, error: null, ended_at: null });
  expect(logged(core, a, "blocked")).toEqual([QUESTION]);
  expect(statuses(core, a, b)).toEqual(["blocked", "starting"]);
  expect(a.rows).not.toBeNull();
});

test("the timeout stands still while the turn is blocked", () => {
  const core = new Core({ question_hold: 9 * HOUR });
  const a = working(core, { options: { timeout_ms: 5 * MINUTE } });
  core.advance(2 * MINUTE);
  a.ask();
  core.advance(2 * HOUR);
  a.look();
  core.answer(a, { text: "SQLite" });
  expect(core.turn(a)).toMatchObject({ status: "running", blocked: null, deadline_at: core.now + 3 * MINUTE });
});

test("an answered turn waits for a slot, in the place that it first had", () => {
  const core = new Core({ max_live: 1 });
  const a = working(core).ask();
  const [busy, later] = [working(core), core.start()];
  core.answer(a, { text: "SQLite" });
  expect([core.agent(a).status, a.look().answers]).toEqual(["queued", []]);
  busy.complete();
  expect(statuses(core, a, later)).toEqual(["working", "queued"]);
  expect([effects(core, "StartWorker"), a.look().answers.length]).toEqual([[], 1]);
});

test("past max_live waiting providers the oldest goes, and gets its answer in a message", () => {
  const core = new Core({ max_live: 1 });
  const older = working(core).ask();
  core.advance(1);
  const newer = working(core).ask();
  expect([older.rows, core.turn(older).status]).toEqual([null, "blocked"]);
  core.answer(older.exit(), { text: "SQLite" });
  expect(promptOf(core, older)).toBe("You asked: Which database?\nThe answer:\nSQLite");
  core.runner(older).complete();
  core.answer(newer, { text: "SQLite" });
  expect(newer.look().answers).toEqual([{ kind: "question", answers: { db: ["SQLite"] } }]);
});

test("a turn goes on when its provider withdraws the request", () => {
  const core = new Core();
  const a = working(core).ask().report({ type: "unblocked" });
  expect(core.turn(a)).toMatchObject({ status: "running", blocked: null, stopped_at: null });
  expect(core.agent(a).status).toBe("working");
});

describe("while its turn is blocked, a provider", () => {
  test("can complete it", () => {
    const core = new Core();
    expect(core.turn(working(core).ask().complete())).toMatchObject({ status: "completed", blocked: null });
  });

  test("can meet a usage limit, and the turn goes on after the reset", () => {
    const core = new Core();
    const a = working(core, { options: { on_limit: "wait" } }).ask();
    a.block(usageLimit(core.now + HOUR)).exit();
    expect(core.turn(a)).toMatchObject({ status: "queued", blocked: null, not_before: core.now + HOUR });
    core.advance(HOUR);
    expect(promptOf(core, a)).toContain("Go on");
    expect(core.turn(core.runner(a).complete())).toMatchObject({ number: 1, status: "completed" });
  });

  test("can meet a usage limit that is not waited for, which takes the place of the question", () => {
    const core = new Core();
    const a = working(core).ask().block(usageLimit());
    expect(core.turn(a)).toMatchObject({
      status: "blocked",
      blocked: { kind: "limit" },
      error: { code: "rate_limited" },
    });
  });

  test("can have its answer rejected, and the turn goes on with a retry", () => {
    const core = new Core();
    const a = working(core, { options: { check: "false", retries: 1 } }).ask();
    a.reject("It is wrong.").exit();
    expect(core.turn(a)).toMatchObject({ status: "running", blocked: null, retries: 1 });
    expect(promptOf(core, a)).toContain("It is wrong.");
    expect(core.turn(core.runner(a).complete())).toMatchObject({ number: 1, status: "completed" });
  });
});
