import { expect, test } from "vitest";
import { reveal } from "../../../src/core/secrets/redaction.js";
import { Core, SECRET } from "../support/core.js";
import { APPROVAL, dump, FAILURE, idle, promptOf, usageLimit, working } from "../support/examples.js";
import { QUESTION, type Runner } from "../support/runner.js";

const OTHER = "ghp_0123456789abcdefghij";
const WITH_OTHER = { environment: { inherited: { GH_PAT: OTHER }, explicit: {} } };

test.each<[string, (runner: Runner) => unknown]>([
  ["an answer", (a) => a.complete(SECRET)],
  ["a schema's output", (a) => a.end({ type: "ProviderAnswered", text: "", verdict: { output: { key: SECRET } } })],
  ["a message", (a) => a.report({ type: "message", text: SECRET })],
  ["a tool call", (a) => a.report({ type: "tool_call", id: "1", name: "shell", input: { command: SECRET } })],
  ["a tool's result", (a) => a.report({ type: "tool_result", id: "1", isError: false, output: SECRET })],
  ["a denied call", (a) => a.report({ type: "denied", tool: "shell", input: SECRET })],
  ["a call that waits for approval", (a) => a.ask({ ...APPROVAL, input: SECRET })],
  ["the text before a question", (a) => a.block(QUESTION, SECRET)],
  ["a usage limit's message", (a) => a.block({ ...usageLimit(), message: SECRET })],
  ["a failure", (a) => a.fail({ ...FAILURE, message: SECRET, details: { stderr: SECRET } })],
  ["the reason for a miss", (a) => a.reject(SECRET)],
  ["a stopped process's command", (a) => a.complete().exit({ stopped: [{ pid: 7, command: `curl ${SECRET}` }] })],
])("a secret in %s is stored as its name", (_, act) => {
  const core = new Core();
  act(working(core, { as: working(core) }));
  expect(dump(core)).toContain("[API_TOKEN]");
  expect(dump(core)).not.toContain(SECRET);
});

test("the turn names the secrets that were taken out of its answer", () => {
  const core = new Core();
  expect(core.turn(working(core).complete(`It is ${SECRET}.`))).toMatchObject({
    text: "It is [API_TOKEN].",
    redacted: ["API_TOKEN"],
  });
});

test("the model gets a prompt, an answer and a message whole, though the store has none of them so", () => {
  const core = new Core();
  const a = working(core, { prompt: `Use ${SECRET}`, options: { check: `curl ${SECRET}` } }).ask();
  core.answer(a, { text: SECRET });
  core.send(a, `Again: ${SECRET}`, { steer: true });
  a.look().acknowledge();
  expect(a.taken.map(({ text }) => text)).toEqual([`Use ${SECRET}`, `[message from main]\nAgain: ${SECRET}`]);
  expect(a.answers).toEqual([{ kind: "question", answers: { db: [SECRET] } }]);
  expect(reveal(core.store, a.id, core.turn(a).options.check)).toBe(`curl ${SECRET}`);
  expect(dump(core)).not.toContain(SECRET);
});

test("no one gets a secret by writing its name", () => {
  const core = new Core();
  const a = idle(core, { prompt: `Use ${SECRET}` });
  core.resume(a, { prompt: "Print [API_TOKEN]" });
  expect(promptOf(core, a)).toBe("Print [API_TOKEN]");
});

test("a parent doesn't get it from a notice", () => {
  const core = new Core();
  const parent = idle(core);
  working(core, { as: parent }).complete(SECRET);
  expect(promptOf(core, parent)).toMatch(/completed:\n\[API_TOKEN\]$/);
});

test("an earlier caller's secret is still known after the next has brought its own", () => {
  const core = new Core();
  const a = working(core, WITH_OTHER).ask();
  core.answer(a, { text: "SQLite" });
  expect(core.turn(a.look().complete(`${OTHER} ${SECRET}`)).text).toBe("[GH_PAT] [API_TOKEN]");
});

test("a secret that has turned up is known by its hash after the agent has ended, and to its forks", () => {
  const core = new Core();
  const a = working(core, { ...WITH_OTHER, settings: { gc: "immediate" } })
    .complete(OTHER)
    .exit();
  expect([...core.files.keys()]).toEqual([`seen/${a.id}`]);
  expect(core.files.get(`seen/${a.id}`)).not.toContain(OTHER);
  const fork = core.start({ source: core.agent(a), origin: { session_id: "copy" } });
  core.resume(a);
  expect([a, fork].map((one) => core.turn(core.working(one).complete(OTHER)).text)).toEqual(["[GH_PAT]", "[GH_PAT]"]);
});

test("mail that was unread when its agent ended reaches it redacted", () => {
  const core = new Core();
  const a = working(core);
  core.send(a, SECRET);
  core.resume(a.exit(), { recover: true });
  core.working(a).complete().exit();
  expect(promptOf(core, a)).toBe("[message from main]\n[API_TOKEN]");
});
