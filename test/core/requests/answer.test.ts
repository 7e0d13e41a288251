import { expect, test } from "vitest";
import { blockedOn, blockedOnQuestions } from "../../../src/contract/session.js";
import { Core, refusalOf, SECRET } from "../support/core.js";

const options = (...labels: string[]) => labels.map((label) => ({ label, description: null }));
const DATABASE = { id: "db", text: "Which database?", options: options("Postgres", "SQLite"), multiple: false };
const SYSTEMS = { id: "os", text: "Which systems?", options: options("Linux", "macOS"), multiple: true };
const ASKED = {
  "one question": blockedOnQuestions([DATABASE]),
  "two questions": blockedOnQuestions([DATABASE, SYSTEMS]),
  "an approval": blockedOn("permission", "May I?", { tool: "Bash", input: { command: "ls" } }),
  "a dialog": blockedOn("unknown", "Trust this folder?"),
};

/** What the waiting provider is given for this reply. */
function answerTo(blocked, reply) {
  const core = new Core();
  const agent = core.blockTurn(core.start(), blocked);
  core.answer(agent, reply);
  return core.runner(agent).look().answers[0];
}

test("an answer continues the same turn, in the runner that waits for it", () => {
  const core = new Core();
  const agent = core.blockTurn(core.start());
  expect(core.answer(agent, { text: "This" })).toMatchObject({ replayed: false, turn: { number: 1 } });
  expect([core.turn(agent).status, core.starting]).toEqual(["running", []]);
  expect(core.effects).toContainEqual({ type: "WakeRunners" });
  expect(core.store.events.ofAgent(agent.id)).toContainEqual(
    expect.objectContaining({ type: "answer", data: { from: "main" } }),
  );
});

test.each([
  ["one question", { text: " postgres " }, { answers: { db: ["Postgres"] } }],
  ["one question", { text: "Neither" }, { answers: { db: ["Neither"] } }],
  [
    "two questions",
    { answers: { "Which database?": "sqlite", os: ["Linux", "macos"] } },
    { answers: { db: ["SQLite"], os: ["Linux", "macOS"] } },
  ],
  ["an approval", { allow: true }, { allow: true, reason: null }],
  ["an approval", { allow: false, text: "No." }, { allow: false, reason: "No." }],
  ["a dialog", { text: "Go on" }, { answers: { reply: ["Go on"] } }],
])("to %s, %j reaches the provider as %j", (asked, reply, answer) => {
  expect(answerTo(ASKED[asked], reply)).toMatchObject(answer);
});

test.each([
  ["one question", { allow: true }],
  ["two questions", { text: "Postgres" }],
  ["two questions", { answers: { db: "a" } }],
  ["two questions", { answers: { db: ["a", "b"], os: "c" } }],
  ["two questions", { answers: { db: "a", os: "b", typo: "c" } }],
  ["an approval", { text: "yes" }],
  ["a dialog", { answers: { db: "a" } }],
])("to %s, %j doesn't fit, and leaves the turn blocked", (asked, reply) => {
  const core = new Core();
  const agent = core.blockTurn(core.start(), ASKED[asked]);
  expect(refusalOf(() => core.answer(agent, reply)).code).toBe("invalid_input");
  expect(core.turn(agent).status).toBe("blocked");
});

test("an option with a secret is chosen as it was shown, and reaches the provider whole", () => {
  const blocked = blockedOnQuestions([{ ...DATABASE, options: options(`Use ${SECRET}`) }]);
  expect(answerTo(blocked, { text: "Use [API_TOKEN]" }).answers).toEqual({ db: [`Use ${SECRET}`] });
});

test("an agent that isn't blocked takes no answer", () => {
  const core = new Core();
  const agent = core.idleAgent();
  expect(refusalOf(() => core.answer(agent, { text: "yes" }))).toMatchObject({
    code: "invalid_state",
    details: { status: "idle" },
  });
});

test("the loser of two racing answers is refused, although the turn has asked again", () => {
  const core = new Core();
  const agent = core.blockTurn(core.start());
  const seen = core.turn(agent);
  core.answer(agent, { text: "one" });
  core.blockTurn(agent);
  expect(refusalOf(() => core.answer(agent, { text: "two", seen })).code).toBe("invalid_state");
});

test.each([
  ["one question", { text: "sqlite" }, /^You asked: Which database\?\nThe answer:\nSQLite$/],
  ["an approval", { allow: true }, /Bash with {"command":"ls"} is approved\. Make exactly that call again/],
  ["an approval", { allow: false, text: "Stay inside." }, /is denied.*Stay inside\./s],
])("once no process waits for %s, the model is told %j in a message", (asked, reply, told) => {
  const core = new Core();
  const agent = core.blockTurn(core.start(), ASKED[asked]);
  core.now += 10 * 60_000;
  core.stopRunners();
  core.answer(agent, reply);
  expect(core.working(agent).taken).toMatchObject([{ text: expect.stringMatching(told) }]);
});

test("an agent below bypass can't answer a dialog in a pane", () => {
  const core = new Core();
  const as = core.idleAgent({ settings: { permissions: "edit" } });
  const child = core.blockTurn(core.start({ as, host: "tmux" }), ASKED["a dialog"]);
  expect(refusalOf(() => core.answer(child, { as, text: "yes" })).code).toBe("not_permitted");
  expect(refusalOf(() => core.answer(child, { text: "yes" }))).toBe(null);
});

test("a keyed answer is given once, and again as a prompt if its turn then failed", () => {
  const core = new Core();
  const agent = core.blockTurn(core.start(), ASKED["one question"]);
  const answer = () => core.answer(agent, { text: "Postgres", key: "k" });
  expect([answer().replayed, answer().replayed]).toEqual([false, true]);
  core.failTurn(agent);
  expect(answer()).toMatchObject({ replayed: false, turn: { number: 2 } });
  expect(core.promptOf(agent)).toMatch(/interrupted.*Postgres/s);
  expect(answer()).toMatchObject({ replayed: true, turn: { number: 2 } });
});
