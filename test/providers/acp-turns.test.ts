import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import {
  COPILOT,
  CURSOR,
  CUSTOM_ACP,
  GEMINI,
  OPENCODE,
  OPENCODE_2,
  QWEN,
  type Subject,
} from "../conformance/subjects.js";
import { machineFor } from "../conformance/trial.js";
import { type Part, reply } from "../support/model/script.js";
import { sendEvents } from "../support/model/server.js";
import { createWorld } from "../support/world.js";

const STALL_MS = 6000;
const IMPATIENT = { stall_timeout: `${STALL_MS}ms`, transient_retries: 0 };
const CALL: Part = { type: "shell", command: "true" };

const setUp = (subject: Subject, config = {}) => createWorld(machineFor(subject, { config }));
const sending = (...updates: unknown[]) => `@tool updates ${JSON.stringify(updates)}`;
const said = (messageId: string, text: string) => ({
  sessionUpdate: "agent_message_chunk",
  messageId,
  content: { type: "text", text },
});
const called = (status: string) => ({ sessionUpdate: "tool_call", toolCallId: "call", title: "Work", status });

test("the answer is the messages since the last tool call, or else the last that had text", async () => {
  const world = await setUp(CUSTOM_ACP);
  const pieces = sending("I'll look", called("completed"), said("a", "one"), said("b", "two"), said("c", "\n"));
  expect((await world.ok("agent ask --name a", pieces)).text).toBe("one\n\ntwo");
  expect((await world.ok("agent logs a --last-response")).text).toBe("one\n\ntwo");
  expect((await world.ok("agent ask", sending("the answer", called("completed"), " "))).text).toBe("the answer");
  const { error } = await world.fails("agent_failed", "agent ask", '@tool stop {"reason": "some_day"}');
  expect(error.details.stop_reason).toBe("some_day");
});

test("a turn names the model that the agent changed to, and none if Cursor chose one", async () => {
  const world = await setUp(CURSOR);
  const option = { id: "model", name: "Model", category: "model", type: "select", options: [] };
  const change = { sessionUpdate: "config_option_update", configOptions: [{ ...option, currentValue: "spare" }] };
  expect((await world.ok("agent ask --model composer", sending(change, "hello"))).model).toBe("spare");
  expect((await world.ok("agent ask hello")).model).toBeNull();
});

test.each([
  ["Error: RetriableError: [unavailable] PING timed out", "agent_failed", { stop_reason: "RetriableError" }],
  ["Error: T: [permission_denied] Not for this team", "agent_failed", { stop_reason: "T" }],
  ["Check your settings to continue", "agent_failed", { stop_reason: "ActionRequiredError" }],
  ["Error: [unauthenticated] Backend rejected authentication.", "login_required", {}],
  ["Upgrade your plan to continue", "rate_limited", {}],
])("Cursor's last words %j are %s", async (words, code, details) => {
  const world = await setUp(CURSOR, { transient_retries: 0 });
  const { error } = await world.fails(code, "agent ask", sending("I was about", `\n\n${words}`));
  expect(error).toMatchObject({ message: expect.stringContaining(words), details });
  if (code === "agent_failed") expect(error.retryable).toBe(words.includes("RetriableError"));
});

test("an error that is all that Cursor says confirms no delivery", async () => {
  const world = await setUp(CURSOR);
  world.write("../bin/no-thought", '#!/bin/sh\nscripted-acp "$@" | grep --line-buffered -v agent_thought_chunk', 0o755);
  await world.ok("config set providers.cursor.command no-thought");
  const { result } = await world.fails(
    "agent_failed",
    "agent ask",
    sending("\n\nError: RetriableError: PING timed out"),
  );
  expect([result.delivery, result.native_status, result.transient_retries]).toEqual(["unknown", "failed", 0]);
});

test.each([
  [["Error: RetriableError: [unavailable] means that the server is down."]],
  [["The log ends with:", "\n\nError:", " RetriableError: PING timed out"]],
  [["It said:", "\n\nError: RetriableError: PING timed out", "\n\nSo I mended it."]],
  [["It prints:", "\n\nError: ENOENT: no such file"]],
])("Cursor's answer %j is only about an error", async (chunks) => {
  const world = await setUp(CURSOR);
  expect((await world.ok("agent ask", sending(...chunks))).text).toBe(chunks.join(""));
});

test("neither a slow reply nor a call that stays pending is a stall, and silence after it is", async () => {
  const world = await setUp(CUSTOM_ACP, IMPATIENT);
  const slowly = Array.from({ length: STALL_MS / 500 + 2 }, () => [500, "."]).flat();
  const finished = { ...called("completed"), sessionUpdate: "tool_call_update" };
  const idle = Array.from({ length: 200 }, () => [500, { sessionUpdate: "usage_update", used: 1, size: 2 }]).flat();
  await Promise.all([
    world.ok("agent ask", sending(...slowly)),
    world.ok("agent ask", sending(called("pending"), STALL_MS + 1000, finished)),
    world.fails("timeout", "agent ask", sending(called("pending"), finished, ...idle)),
  ]);
});

const delta = (content: string) => ({ choices: [{ index: 0, delta: { content } }] });
const SUBAGENTS = [
  { subject: OPENCODE, name: "task", input: { subagent_type: "general" } },
  { subject: OPENCODE_2, name: "subagent", input: { agent: "general", background: true } },
];

describe.each(SUBAGENTS)("$subject.provider", ({ subject, name, input }) => {
  const spawn: Part = { type: "tool", name, input: { description: "Help", prompt: "go", ...input } };

  test("a subagent is waited for and its words are not the answer, and only its silent model is a stall", async () => {
    const world = await setUp(subject, IMPATIENT);
    const slow: Part = { type: "shell", command: `sleep ${STALL_MS / 1000 + 4}` };
    world.model.play(reply(["the answer", spawn]), slow, reply(["helped"]), reply([]));
    expect((await world.ok("agent ask hello")).text).toBe("the answer");
    expect(JSON.stringify(world.model.requests.at(-1))).toContain("helped");

    world.model.play(spawn, "silence");
    expect((await world.fails("timeout", "agent ask hello")).error.details.of).toBe("stall");
  });
});

test.each([OPENCODE, OPENCODE_2, COPILOT, QWEN])(
  "$provider gives a reply whose stream breaks once, and whole",
  async (subject) => {
    const world = await setUp(subject);
    world.model.intercept = async ({ prompts }, response: ServerResponse) => {
      const isFirst = world.model.requests.length === 1;
      if (!isFirst) world.model.play(reply([prompts.at(-1) === "hello" ? "unbroken" : "ken"]));
      else {
        response.writeHead(200, { "content-type": "text/event-stream" });
        response.write(`data: ${JSON.stringify(delta("unbro"))}\n\n`);
        await sleep(500);
        response.destroy();
      }
      return isFirst;
    };
    expect((await world.ok("agent ask --name a hello")).text).toBe("unbroken");
    expect((await world.ok("agent logs a --last-response")).text).toBe("unbroken");
  },
);

test("opencode 1's summary for a compaction is not its answer", async () => {
  const world = await setUp(OPENCODE);
  world.model.play(reply(["summary"]), reply([]));
  world.model.intercept = (_, response) => {
    world.model.intercept = null;
    const usage = { prompt_tokens: 9_990_000, completion_tokens: 1 };
    sendEvents(response, [delta("the answer"), { choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage }]);
    return true;
  };
  expect((await world.ok("agent ask hello")).text).toBe("the answer");
  expect(world.model.requests).toHaveLength(3);
});

test("Qwen Code fails a turn that it stopped as a loop, or whose prompt a hook blocked", async () => {
  const world = await setUp(QWEN);
  world.model.play(reply(["I'll look", { type: "tool", name: "read_file", input: {} }]));
  expect((await world.fails("agent_failed", "agent ask hello")).error.retryable).toBe(false);

  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: "echo no >&2; exit 2" }] }] };
  world.write("../.qwen/settings.json", JSON.stringify({ ...JSON.parse(world.read("../.qwen/settings.json")), hooks }));
  expect((await world.fails("agent_failed", "agent ask hello")).error.details.stop_reason).toBe("unfinished");
});

test("opencode 1 and 2 share a HOME, and each goes on with its own sessions, also after a slow start", async () => {
  const world = await createWorld({ programs: ["opencode", "opencode2"] });
  await world.ok("agent ask -a opencode --name a one");
  await world.ok("agent ask -a opencode2 --name b two");
  expect((await world.ok("agent resume a @recall")).text).toBe("one");
  // Version 2 refuses to open a session for as long as its start has taken over 5 s.
  const slow = 'export default { id: "slow", setup: () => new Promise((done) => setTimeout(done, 7000)) };';
  world.write("../.config/opencode/plugins/slow.js", slow);
  expect((await world.ok("agent resume b @recall")).text).toBe("two");
});

test("Gemini fails a turn whose last reply was withheld, or that a hook stopped", async () => {
  const world = await setUp(GEMINI);
  world.model.play(reply(["I'll look", CALL]), reply([], "refusal"));
  expect((await world.fails("agent_failed", "agent ask hello")).error.details.stop_reason).toBe("SAFETY_BLOCKED");

  const command = `test ! -e stop || echo '{"continue":false}'`;
  const settings = JSON.parse(world.read("../.gemini/settings.json"));
  const hooks = { BeforeModel: [{ hooks: [{ type: "command", command }] }] };
  world.write("../.gemini/settings.json", JSON.stringify({ ...settings, hooks }));
  world.model.play(reply(["I'll look", { type: "shell", command: "touch stop" }]), reply(["done"]));
  expect((await world.fails("agent_failed", "agent ask hello")).error.details.stop_reason).toBe("unfinished");
});
