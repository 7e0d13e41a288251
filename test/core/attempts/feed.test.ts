import { expect, test } from "vitest";
import { type Blocked, blockedOn } from "../../../src/contract/session.js";
import { isApproved } from "../../../src/core/attempts/feed.js";
import { initialProgress } from "../../../src/core/attempts/progress.js";
import { Core } from "../support/core.js";
import { APPROVAL, effects, idle, promptOf, working } from "../support/examples.js";

const texts = (messages: { text: string }[]) => messages.map(({ text }) => text);

/** An agent whose provider has asked, and has gone since. */
function askedAndGone(core: Core, blocked: Blocked, order = {}) {
  return working(core, order).ask(blocked).exit();
}

test("the prompt is handed over once", () => {
  const core = new Core();
  const a = core.runner(core.start({ prompt: "Review auth.ts" }));
  const { progress } = a;
  expect(a.look().unacknowledged).toMatchObject([{ text: "Review auth.ts", raw: false }]);
  expect(core.dispatch({ type: "InputsWanted", progress }).message).toBeUndefined();
});

test("a session that says when it is ready gets no prompt before", () => {
  const core = new Core();
  const a = core.runner(core.start());
  a.progress = initialProgress(a.attemptId, a.rows, true);
  expect(a.look().unacknowledged).toEqual([]);
  expect(a.report({ type: "ready" }).look().unacknowledged).toHaveLength(1);
});

test("it does get the answer to a dialog that keeps it from being ready", () => {
  const core = new Core();
  const a = core.runner(core.start());
  a.progress = initialProgress(a.attemptId, a.rows, true);
  core.answer(a.ask(blockedOn("unknown", "Update now?")), { text: "1" });
  expect(a.look()).toMatchObject({ answers: [{ answers: { reply: ["1"] } }], unacknowledged: [] });
});

test("a runner whose attempt has been released gets nothing of the next turn", () => {
  const core = new Core();
  const a = working(core).complete();
  core.resume(a);
  expect(core.dispatch({ type: "InputsWanted", progress: a.progress })).toEqual({ progress: a.progress });
});

test("--now joins the running turn, but only once the provider has taken the prompt", () => {
  const core = new Core();
  const a = core.runner(core.start());
  core.send(a, "also", { steer: true });
  expect(effects(core, "WakeRunners")).toHaveLength(1);
  expect(texts(a.look().unacknowledged)).toEqual(["go"]);
  expect(texts(a.acknowledge().look().acknowledge().taken)).toEqual(["go", "[message from main]\nalso"]);
  expect(core.turn(a.complete().exit()).number).toBe(1);
});

test("--now doesn't join a turn that is blocked", () => {
  const core = new Core();
  const a = working(core).ask();
  core.send(a, "also", { steer: true });
  expect(a.look().unacknowledged).toEqual([]);
});

test("to an agent in a run, the root caller is /main", () => {
  const core = new Core();
  core.startRun();
  const a = idle(core, { as: core.store.runs.supervised()[0] });
  core.send(a, "hello");
  expect(promptOf(core, a)).toBe("[message from /main]\nhello");
});

test("the schema is added to the prompt, unless the provider has structured output of its own", () => {
  const core = new Core();
  const options = { schema: { required: ["safe"] } };
  expect(promptOf(core, core.start({ provider: "gemini", options }))).toMatch(/^go\n\n.*\{"required":\["safe"\]\}$/s);
  expect(promptOf(core, core.start({ provider: "claude", options }))).toBe("go");
});

test("a provider that waits gets the answer as its tool's result, and no message", () => {
  const core = new Core();
  const a = working(core).ask(APPROVAL);
  core.answer(a, { allow: true });
  expect(effects(core, "WakeRunners")).toHaveLength(1);
  expect(a.look().look()).toMatchObject({ answers: [{ kind: "permission", allow: true }], unacknowledged: [] });
});

test("the answer to a request that was withdrawn is not given to the next request", () => {
  const core = new Core();
  const a = working(core).ask(APPROVAL);
  core.answer(a, { allow: true });
  a.report({ type: "unblocked" }).ask({ ...APPROVAL, input: { command: "make clean" } });
  expect(a.look().answers).toEqual([]);
  core.answer(a, { allow: false });
  expect(a.look().answers).toMatchObject([{ allow: false }]);
});

test("after a late approval the model is told to make the call again, and only that call is approved", () => {
  const core = new Core();
  const a = askedAndGone(core, APPROVAL);
  core.answer(a, { allow: true });
  const { taken, progress } = core.working(a);
  expect(taken[0].text).toContain("is approved");
  const calls = [APPROVAL, { ...APPROVAL, input: { command: "make clean" } }, { ...APPROVAL, tool: "edit" }];
  expect(calls.map((call) => isApproved(progress, call))).toEqual([true, false, false]);
});

test("a late denial is listed, and told to the model", () => {
  const core = new Core();
  const a = askedAndGone(core, APPROVAL);
  core.answer(a, { allow: false, text: "Stay inside." });
  expect(promptOf(core, a)).toMatch(/is denied.*Stay inside\./s);
  expect(core.turn(a).denied).toEqual([{ tool: "shell", input: { command: "make" } }]);
});

test("under a profile a late denial fails the turn, as a prompt one would", () => {
  const core = new Core();
  const a = askedAndGone(core, APPROVAL, { settings: { profile: "edit" } });
  core.answer(a, { allow: false });
  expect(core.runner(a).look().unacknowledged).toEqual([]);
  expect(core.turn(a)).toMatchObject({
    status: "failed",
    error: { code: "not_permitted" },
    denied: [{ tool: "shell" }],
  });
});

test("the answer to a dialog that has closed doesn't reach the model with the prompt", () => {
  const core = new Core();
  const a = core.runner(core.start()).ask(blockedOn("unknown", "Update now?")).exit();
  core.answer(a, { text: "1" });
  expect(promptOf(core, a)).toBe("go");
});

test("the answer to an agent that gave up in silence is its next prompt", () => {
  const core = new Core();
  const a = working(core).block(blockedOn("unknown", "It gave up.")).exit();
  core.answer(a, { text: "Try the other way." });
  expect(promptOf(core, a)).toBe("Try the other way.");
});
