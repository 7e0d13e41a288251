import { expect, test } from "vitest";
import { failure } from "../../../src/contract/errors.js";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { Core, SECRET } from "../support/core.js";
import {
  FAILURE,
  idle,
  idleInPane,
  logged,
  MINUTE,
  OVERLOAD,
  promptOf,
  typeInPane,
  working,
} from "../support/examples.js";

/** Has the turn fail until it ends, and gives the length of each wait. */
function waits(core: Core, a) {
  const lengths = [];
  while (core.working(a).fail(OVERLOAD).exit() && core.turn(a).status === "queued") {
    lengths.push(core.turn(a).not_before - core.now);
    core.advance(lengths.at(-1));
  }
  return lengths;
}

test("a transient failure is waited out with no runner, slot or timeout, and the same session goes on", () => {
  const core = new Core({ max_live: 1 });
  const a = working(core, { prompt: "the request", options: { timeout_ms: MINUTE } });
  a.fail({ ...OVERLOAD, message: `529 for ${SECRET}` }).exit();
  const { not_before } = core.turn(a);
  expect(logged(core, a, "transient_retry")).toEqual([
    { number: 1, code: "agent_failed", message: "529 for [API_TOKEN]", until: new Date(not_before).toISOString() },
  ]);
  expect([core.starting, core.turn(idle(core)).status]).toEqual([[], "completed"]);
  core.advance(not_before - core.now);
  expect(core.turn(a).deadline_at).toBe(core.now + MINUTE);
  expect(promptOf(core, a)).toMatch(/^A passing fault[^\n]*$/);
  expect(core.runner(a).progress.resumedId).toBe(a.progress.sessionId);
  core.runner(a).complete();
  expect(core.turn(a)).toMatchObject({ number: 1, status: "completed", transient_retries: 1, limit_waits: 0 });
});

test("the default waits grow from seconds, outlast five minutes, and then the failure stands", () => {
  const core = new Core();
  const a = core.start();
  const shares = waits(core, a).map((wait, at) => wait / [3000, 30_000, 5 * MINUTE][at]);
  expect(shares.map((share) => share >= 1 && share <= 1.25)).toEqual([true, true, true]);
  expect(core.turn(a)).toMatchObject({ status: "failed", transient_retries: 3, error: { retryable: true } });
});

test("no wait is much over five minutes, and turns that fail together come back apart", () => {
  const core = new Core({ transient_retries: 6 });
  expect(Math.max(...waits(core, core.start()))).toBeLessThanOrEqual(6.25 * MINUTE);
  const times = Array.from({ length: 10 }, () => core.turn(working(core).fail(OVERLOAD)).not_before);
  expect(new Set(times).size).toBeGreaterThan(7);
});

test.each([
  ["a failure that is not retryable", {}, (a) => a.fail(FAILURE)],
  [
    "one that the provider did not report",
    {},
    (a) => a.end({ type: "ProviderFailed", failure: OVERLOAD, reported: false }),
  ],
  ["any, with transient_retries 0", { transient_retries: 0 }, (a) => a.fail(OVERLOAD)],
])("%s ends the turn at once", (_, config, fail) => {
  const core = new Core(config);
  expect(core.turn(fail(working(core)))).toMatchObject({ status: "failed", transient_retries: 0 });
});

test("a stall is retried, and times out when the tries are used up", () => {
  const core = new Core({ transient_retries: 1 });
  const a = working(core);
  core.advance(10 * MINUTE);
  a.look().exit();
  expect(logged(core, a, "transient_retry")).toMatchObject([{ code: "timeout" }]);
  core.advance(MINUTE);
  const again = core.working(a);
  core.advance(10 * MINUTE);
  expect(core.turn(again.look())).toMatchObject({ status: "timed_out", error: { details: { of: "stall" } } });
});

test.each([OVERLOAD, failure("rate_limited", "429")])(
  "a prompt that may have arrived is not sent again after $code",
  (error) => {
    const core = new Core();
    const resumed = core.resume(idle(core), { options: { on_limit: "wait" } });
    for (const a of [core.start(), resumed])
      expect(core.turn(core.runner(a).look().fail(error))).toMatchObject({ status: "failed", delivery: "unknown" });
  },
);

test.each([
  ["a prompt", (core, a) => core.resume(a, { prompt: "plum" }), "plum"],
  ["mail", (core, a) => core.send(a, "plum"), "[message from main]\nplum"],
])("%s that certainly didn't arrive is sent again, in place of go on", (_, give, expected) => {
  const core = new Core();
  const a = idle(core);
  give(core, a);
  const runner = core.runner(a).look();
  runner.report({ type: "undelivered", messageId: runner.unacknowledged[0].id }).fail(OVERLOAD).exit();
  core.advance(MINUTE);
  expect(promptOf(core, a)).toBe(expected);
});

test("an unacknowledged go on is no reason to give up", () => {
  const core = new Core();
  const a = working(core).fail(OVERLOAD).exit();
  core.advance(MINUTE);
  expect(core.turn(core.runner(a).look().fail(OVERLOAD))).toMatchObject({ status: "queued", transient_retries: 2 });
});

test("throttling waits for as long as the provider says, and when it lasts is a limit that spares no other turn", () => {
  const core = new Core({ transient_retries: 1, max_live: 1 });
  const throttled = () =>
    failure("rate_limited", "429", { details: { resets_at: new Date(core.now + MINUTE).toISOString() } });
  const a = working(core).fail(throttled()).exit();
  expect(core.turn(a).not_before).toBeGreaterThanOrEqual(core.now + MINUTE);
  core.advance(2 * MINUTE);
  const b = core.start();
  core.working(a).fail(throttled());
  expect(core.turn(a)).toMatchObject({
    status: "blocked",
    blocked: { kind: "limit" },
    error: { code: "rate_limited" },
  });
  expect(core.turn(b).status).toBe("running");
});

test("a turn that is being interrupted, or that a person typed, is not retried", () => {
  const core = new Core();
  const a = working(core);
  core.interrupt(a);
  const b = idleInPane(core);
  typeInPane(core, b);
  expect(core.turnStatuses([a.look().fail(OVERLOAD), core.working(b).fail(OVERLOAD)])).toEqual(["failed", "failed"]);
});

test.each(["kill", "interrupt"])("%s ends the wait and leaves nothing for the alarm", (verb) => {
  const core = new Core();
  core[verb](
    working(core, { settings: { gc: "never" } })
      .fail(OVERLOAD)
      .exit(),
  );
  expect(alarmTime(core.store, core.now)).toBeNull();
});
