import { expect, test } from "vitest";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { Core } from "../support/core.js";
import { HOUR, idle, LOGIN, logged, MINUTE, promptOf, usageLimit, working } from "../support/examples.js";

const WAIT = { options: { on_limit: "wait" } };

/** Has the turn meet a limit again and again, and gives the length of each wait. */
function waits(count: number, resetIn: number | null) {
  const core = new Core();
  const a = core.start(WAIT);
  return Array.from({ length: count }, () => {
    core
      .working(a)
      .block(usageLimit(resetIn === null ? null : core.now + resetIn))
      .exit();
    const wait = Date.parse(logged(core, a, "deferred").at(-1).until) - core.now;
    core.advance(wait);
    return wait;
  });
}

test("by default a limit blocks the turn with rate_limited, and resume goes on in the same session", () => {
  const core = new Core();
  const limit = usageLimit(core.now + HOUR);
  const a = working(core).block(limit);
  expect(core.turn(a)).toMatchObject({
    ...{ status: "blocked", blocked: { kind: "limit" } },
    error: {
      code: "rate_limited",
      hint: expect.stringContaining("--on-limit wait"),
      details: { resets_at: limit.resets_at },
    },
  });
  core.resume(a.exit());
  expect(core.runner(a).progress.resumedId).toBe(a.progress.sessionId);
});

test("under wait the turn is queued until the reset, and is then told to go on in its session", () => {
  const core = new Core();
  const a = working(core, WAIT)
    .block(usageLimit(core.now + HOUR))
    .exit();
  core.advance(HOUR - 1);
  expect([core.agent(a).status, core.starting]).toEqual(["queued", []]);
  core.advance(1);
  expect(promptOf(core, a)).toContain("Go on");
  expect(core.runner(a).progress.resumedId).toBe(a.progress.sessionId);
  expect(core.turn(a)).toMatchObject({ number: 1, limit_waits: 1, not_before: null });
});

test("meanwhile it has no runner and no slot, its timeout stands still, and mail waits for it", () => {
  const core = new Core({ max_live: 1 });
  const a = working(core, { options: { on_limit: "wait", timeout_ms: 10 * MINUTE } });
  core.advance(MINUTE);
  a.block(usageLimit(core.now + 5 * HOUR));
  expect(a.rows).toBeNull();
  a.exit();
  expect(core.turn(idle(core)).status).toBe("completed");
  core.send(a, "and this");
  core.advance(5 * HOUR);
  expect(core.turn(a)).toMatchObject({ number: 1, deadline_at: core.now + 9 * MINUTE });
  core.working(a).complete().exit();
  expect([core.turn(a).number, promptOf(core, a)]).toEqual([2, "[message from main]\nand this"]);
});

test.each([
  ["kill", "killed"],
  ["interrupt", "interrupted"],
])("%s ends the wait and leaves nothing for the alarm", (verb, status) => {
  const core = new Core();
  const a = working(core, { ...WAIT, settings: { gc: "never" } })
    .block(usageLimit(core.now + HOUR))
    .exit();
  core[verb](a);
  expect(core.turn(a)).toMatchObject({ status, limit_waits: 1 });
  expect(alarmTime(core.store, core.now)).toBeNull();
});

test("a prompt that the provider never acknowledged is sent again, in place of go on", () => {
  const core = new Core();
  const a = core.runner(core.start({ prompt: "the word is plum", ...WAIT })).look();
  a.block(usageLimit()).exit();
  core.advance(MINUTE);
  expect(promptOf(core, a)).toBe("the word is plum");
});

test("with no reset time it tries after a minute, and doubles the wait up to an hour", () => {
  expect(waits(8, null)).toEqual([1, 2, 4, 8, 16, 32, 60, 60].map((minutes) => minutes * MINUTE));
});

test("a reset that has only just passed costs a moment, and more each time", () => {
  expect(waits(9, 0)).toEqual([500, 1000, 2000, 4000, 8000, 16_000, 32_000, MINUTE, MINUTE]);
});

test("a reset that is long past counts as none", () => {
  expect(waits(2, -HOUR)).toEqual([MINUTE, 2 * MINUTE]);
});

test("a turn that mail starts waits too", () => {
  const core = new Core();
  const a = idle(core, WAIT);
  core.send(a, "more");
  expect(core.turn(core.working(a).block(usageLimit()))).toMatchObject({ number: 2, status: "queued", limit_waits: 1 });
});

test("after 200 waits the turn stops with rate_limited", () => {
  const core = new Core();
  const a = working(core, WAIT);
  core.store.turns.update(core.turn(a), { limit_waits: 199 });
  a.block(usageLimit()).exit();
  core.advance(HOUR);
  core.working(a).block(usageLimit());
  expect(core.turn(a)).toMatchObject({
    status: "blocked",
    limit_waits: 200,
    error: { code: "rate_limited", retryable: true },
  });
});

test("a bad login is never waited for, and its hint says how to log in", () => {
  const core = new Core();
  const a = working(core, { provider: "claude", ...WAIT }).block(LOGIN);
  const hint = expect.stringContaining(core.provider("claude", core.config).loginHint);
  expect(core.turn(a)).toMatchObject({ status: "blocked", limit_waits: 0, error: { code: "login_required", hint } });
});

test("a rejection that a limit turned away is sent again too", () => {
  const core = new Core();
  const a = working(core, { options: { on_limit: "wait", retries: 1 } })
    .reject("Two tests fail.")
    .exit();
  core.runner(a).look().block(usageLimit()).exit();
  core.advance(MINUTE);
  expect(promptOf(core, a)).toContain("Two tests fail.");
});
