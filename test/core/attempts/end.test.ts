import { expect, test } from "vitest";
import { failure } from "../../../src/contract/errors.js";
import { LIMITS } from "../../../src/contract/limits.js";
import { Core } from "../support/core.js";
import { FAILURE, idle, logged, promptOf, working } from "../support/examples.js";
import { QUESTION, type Runner } from "../support/runner.js";

const checked = (retries: number) => ({ options: { check: "make test", retries } });
const SESSION_GONE = failure("continuity_unverified", "No such session.");

function changeMode(core: Core, { id }: Runner, permissions: string) {
  core.dispatch({
    type: "ModeChanged",
    change: { caller: core.caller(), permissions, named: new Set([id]) },
    ids: [id],
  });
}

test("an answer that nothing has checked completes the turn, and is not called validated", () => {
  const core = new Core();
  expect(core.turn(idle(core))).toMatchObject({
    native_status: "completed",
    semantic_outcome: "unknown",
    output: null,
  });
});

test("an answer over the limit fails the turn, and is not kept", () => {
  const core = new Core();
  const a = working(core).complete("é".repeat(LIMITS.answer_bytes / 2 + 1));
  const error = { code: "limit_exceeded", details: { limit: "answer_bytes", used: LIMITS.answer_bytes + 2 } };
  expect(core.turn(a)).toMatchObject({ status: "failed", native_status: "completed", text: null, error });
});

test("an answer that passes its schema is validated, and has the parsed value", () => {
  const core = new Core();
  const a = working(core, { options: { schema: { type: "object" } } });
  a.end({ type: "ProviderAnswered", text: '{"safe": true}', verdict: { output: { safe: true } } });
  expect(core.turn(a)).toMatchObject({ status: "completed", semantic_outcome: "validated", output: { safe: true } });
});

test("a miss goes back to the same session with its reason, in the same turn and slot", () => {
  const core = new Core({ max_live: 1 });
  const [a, queued] = [working(core, checked(1)), core.start()];
  a.reject("Two tests fail.");
  expect(core.starting).toEqual([]);
  const retry = core.working(a.exit());
  expect(retry.taken[0].text).toContain("Two tests fail.");
  expect(retry.progress.resumedId).toBe(a.progress.sessionId);
  expect(core.agent(queued).status).toBe("queued");
  expect(core.turn(retry.complete())).toMatchObject({ number: 1, retries: 1, semantic_outcome: "validated" });
  expect(logged(core, a, "retry")).toEqual([{ reason: "Two tests fail." }]);
});

test("the last miss fails the turn, which still has the answer", () => {
  const core = new Core();
  const a = core.start(checked(2));
  for (const reason of ["first", "second", "third"]) core.working(a).reject(reason, "my answer").exit();
  expect(core.turn(a)).toMatchObject({
    ...{ status: "failed", native_status: "completed", semantic_outcome: "rejected", text: "my answer", retries: 2 },
    error: { code: "output_invalid", details: { reason: "third", tries: 3 } },
  });
});

test("a question that ends the provider's turn blocks with no process, and its answer resumes the session", () => {
  const core = new Core();
  const a = working(core).block(QUESTION, "I need to know.");
  expect(core.turn(a)).toMatchObject({ status: "blocked", text: "I need to know.", native_status: "completed" });
  expect(a.rows).toBeNull();
  core.answer(a.exit(), { text: "SQLite" });
  expect(core.turn(a)).toMatchObject({ number: 1, status: "running", text: null, native_status: "unknown" });
  expect(promptOf(core, a)).toContain("SQLite");
});

test.each([
  [true, "failed"],
  [false, "unknown"],
])("a failure with reported %s has the native status %s", (reported, native_status) => {
  const core = new Core();
  const a = working(core).end({ type: "ProviderFailed", failure: FAILURE, reported });
  expect(core.turn(a)).toMatchObject({ status: "failed", native_status, error: { message: "no luck" } });
});

test("a failure's own hint is kept", () => {
  const core = new Core();
  expect(core.turn(working(core).fail({ ...FAILURE, hint: "Update it." })).error.hint).toBe("Update it.");
});

test("a pane that is closed during a turn loses the turn", () => {
  const core = new Core();
  const a = working(core).fail(failure("agent_lost", "Its pane was closed"));
  expect([core.turn(a).status, core.turn(a).error.code, core.agent(a).status]).toEqual(["lost", "agent_lost", "lost"]);
});

test("when orcr itself can't go on, the turn fails with that error", () => {
  const core = new Core();
  const a = working(core).end({ type: "AttemptFailed", error: FAILURE });
  expect(core.turn(a)).toMatchObject({ status: "failed", native_status: "unknown", error: FAILURE });
});

test("a follow-up whose session is gone fails, and never starts afresh", () => {
  const core = new Core();
  const a = idle(core);
  core.resume(a);
  core.runner(a).look().fail(SESSION_GONE).exit();
  expect(core.turn(a)).toMatchObject({
    status: "failed",
    delivery: "not_sent",
    error: { code: "continuity_unverified" },
  });
  expect(core.starting).toEqual([]);
});

test("a key's retry whose session is gone begins a new one, once", () => {
  const core = new Core();
  const order = { name: "a", key: "k", prompt: "the whole request" };
  const a = working(core, order).exit();
  core.start(order);
  core.runner(a).look().fail(SESSION_GONE).exit();
  expect(core.turn(a)).toMatchObject({ status: "running", continuity: "new" });
  const fresh = core.runner(a).look();
  expect([fresh.progress.resumedId, fresh.unacknowledged[0].text]).toEqual([
    null,
    expect.stringContaining(order.prompt),
  ]);
  expect(core.turn(fresh.fail(SESSION_GONE)).status).toBe("failed");
});

test("a provider that is stopped for new permissions goes on in a new attempt", () => {
  const core = new Core();
  const a = working(core);
  changeMode(core, a, "read_only");
  a.look().stop().exit();
  expect(core.turn(a)).toMatchObject({ number: 1, status: "running" });
  expect(promptOf(core, a)).toContain("Your permissions were changed");
});

test("one that is stopped for them while it asks leaves the question open", () => {
  const core = new Core();
  const a = working(core).ask();
  changeMode(core, a, "read_only");
  a.look().stop().exit();
  expect([core.turn(a).status, core.starting]).toEqual(["blocked", []]);
});

test("one that takes them as it runs is not stopped, unless they have changed again", () => {
  const core = new Core();
  const [a, b] = [working(core), working(core)];
  changeMode(core, a, "edit");
  changeMode(core, b, "read_only");
  for (const { attemptId } of [a, b]) core.dispatch({ type: "PermissionsApplied", attemptId, permissions: "edit" });
  expect([a.look().stopping, b.look().stopping]).toEqual([null, { toRestart: true }]);
});
