import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { progressOn } from "../../src/providers/codex/tui/screen.js";
import { CODEX } from "../conformance/subjects.js";
import { HEADLESS, machineFor } from "../conformance/trial.js";
import { TMUX } from "../panes/hosts.js";
import { responses } from "../support/model/responses.js";
import { type Part, reply, TOKENS } from "../support/model/script.js";
import { sendEvents } from "../support/model/server.js";

const STALL_MS = 6000;
const CALL: Part = { type: "shell", command: "true" };
const [commentary, partial, final] = (["commentary", "partial_answer", "final_answer"] as const).map(
  (phase) =>
    (text: string): Part => ({ type: "text", text, phase }),
);
const tool = (name: string, input: unknown): Part => ({ type: "tool", name, input });
const SPAWN = tool("collaboration.spawn_agent", { task_name: "child", message: "go", fork_turns: "none" });
const hook = (event: string, command: string) =>
  `hooks.${event} = [{ hooks = [{ type = "command", command = ${JSON.stringify(command)} }] }]\n`;
const STOP = `echo '{"continue":false,"stopReason":"enough"}'`;
const message = (text: string) => ({
  type: "message",
  id: "m",
  role: "assistant",
  content: [{ type: "output_text", text }],
});

describe.each([HEADLESS, TMUX])("Codex on $name", (host) => {
  /** `settings` are those of a trusted project, whose hooks need no review. */
  async function setUp(settings = "", config = {}) {
    const world = await host.createWorld(
      machineFor(CODEX, { config: { host: host.name, transient_retries: 0, ...config } }),
    );
    world.write(".codex/config.toml", settings);
    return world;
  }
  const ASK = "agent ask --name a --gc never --trust-project";

  test("the answer is made of final and partial answers, and of commentary only if there is nothing else", async () => {
    const world = await setUp();
    await world.ok(ASK, "hello");
    for (const [answer, ...replies] of [
      ["the answer", reply([final("the answer"), commentary("wrapping up"), final(" ")])],
      ["one\n\ntwo", reply([commentary("I'll look"), partial("one"), CALL]), reply([final("two")])],
      ["second", reply([partial("one"), final("first"), CALL]), reply([final("second")])],
      ["done", reply([commentary("I'll look"), CALL]), reply([commentary("done")])],
      ["", reply([tool("exec", "text(1)")]), reply([])],
    ] as const) {
      world.model.play(...replies);
      expect((await world.ok("agent resume a hello")).text).toBe(answer);
      expect((await world.ok("agent logs a --last-response")).text).toBe(answer);
    }

    world.model.play(final("once"));
    world.model.intercept = (_, response) => {
      world.model.intercept = null;
      sendEvents(response, [{ type: "response.output_item.done", item: message("once") }]);
      return true;
    };
    expect((await world.ok("agent resume a hello")).text).toBe("once");
  });

  test("a turn names the model that its request was rerouted to, and the next turn doesn't", async () => {
    const world = await setUp();
    world.model.intercept = (_, response) => !response.setHeader("openai-model", "gpt-5.2");
    expect((await world.ok(ASK, "--model=gpt-5.5", "hello")).model).toBe("gpt-5.2");
    world.model.intercept = null;
    expect((await world.ok("agent resume a hello")).model).toBe("gpt-5.5");
  });

  test("a compaction's tokens count, before a turn's first request and within it, and its summary is no answer", async () => {
    const world = await setUp(`model_auto_compact_token_limit = ${TOKENS.input / 2}`);
    world.model.play(reply(["the answer", CALL]), reply(["summary"]), reply([]));
    expect(await world.ok(ASK, "hello")).toMatchObject({
      text: "the answer",
      usage: { input_tokens: 3 * TOKENS.input },
    });
    world.model.play(reply(["summary"]), reply(["again"]));
    expect(await world.ok("agent resume a hello")).toMatchObject({
      text: "again",
      usage: { input_tokens: 2 * TOKENS.input },
    });
    expect(world.model.requests).toHaveLength(5);
  });

  test("a hook that stops a turn fails it, and one that Codex goes on after doesn't", async () => {
    const stopping = (event: string) => hook(event, `test ! -e ${event} || ${STOP}`);
    const hooks = [hook("PostToolUse", STOP), hook("Stop", STOP), stopping("UserPromptSubmit"), stopping("PreCompact")];
    const world = await setUp(`model_auto_compact_token_limit = ${TOKENS.input / 2}\n${hooks.join("")}`);
    world.model.play(CALL, reply(["summary"]), reply(["done"]));
    expect((await world.ok(ASK, "hello")).text).toBe("done");

    world.write("UserPromptSubmit", "");
    const { error } = await world.fails("agent_failed", "agent ask --trust-project hello");
    // The TUI doesn't record which hook it was.
    if (host === HEADLESS) expect(error.details).toEqual({ stop_reason: "stopped", hook: "userPromptSubmit" });

    await world.sh("mv UserPromptSubmit PreCompact");
    world.model.play(reply(["I'll look", CALL]), reply(["done"]));
    // The TUI records this as it does a person's Esc.
    await world.fails(host === HEADLESS ? "agent_failed" : "agent_stopped", "agent ask --trust-project hello");
  });

  test("a call that a hook of the user's refuses is listed once", async () => {
    const refusing = "echo no >&2; exit 2";
    const world = await setUp(
      hook("PreToolUse", `if grep -q forbidden; then ${refusing}; fi`) +
        hook("PermissionRequest", `if grep -q vetoed; then ${refusing}; fi`),
    );
    const script = "@sh echo forbidden\n@write ../denied text\n@write ../vetoed text";
    await world.ok(ASK, "--permissions=edit", script);
    let turn = await world.ok("agent answer a --deny");
    // The TUI runs orcr's hook beside the user's.
    if (host === TMUX) turn = await world.ok("agent answer a --allow");
    expect(turn.denied.map(({ input }) => /forbidden|denied|vetoed/.exec(JSON.stringify(input))?.[0])).toEqual([
      "forbidden",
      "denied",
      "vetoed",
    ]);
  });

  test("neither a slow reply nor a slow script, hook or subagent's tool is a stall", async () => {
    const pause = `sleep ${STALL_MS / 1000 + 1}`;
    const world = await setUp(hook("Stop", `test ! -e slow || ${pause}`), { stall_timeout: `${STALL_MS}ms` });
    world.model.play(tool("exec", `await new Promise((done) => setTimeout(done, ${STALL_MS + 1000}))`), SPAWN);
    world.model.intercept = async ({ prompts, toolResults, body }, response) => {
      const isSubagent = !prompts.includes("hello");
      if (isSubagent) {
        responses.reply(toolResults.length > 0 ? final("helped") : { type: "shell", command: pause }, response, body);
      } else if (toolResults.length === 2) responses.reply(tool("collaboration.wait_agent", {}), response, body);
      else if (toolResults.length < 2) return false;
      else {
        const send = (event: object) => response.write(`data: ${JSON.stringify(event)}\n\n`);
        response.writeHead(200, { "content-type": "text/event-stream" });
        send({ type: "response.output_item.added", item: message("") });
        for (let waited = 0; waited < STALL_MS + 1000; waited += await sleep(200, 200)) {
          send({ type: "response.output_text.delta", item_id: "m", delta: `${waited} ` });
        }
        world.write("slow", "");
        send({ type: "response.output_item.done", item: message("at last") });
        send({ type: "response.completed", response: { id: "r" } });
        response.end();
      }
      return true;
    };
    expect((await world.ok(ASK, "hello")).text).toBe("at last");
  });

  test("a silent model is a stall beside a chatty background command, and so is a subagent's", async () => {
    const world = await setUp("", { stall_timeout: `${STALL_MS}ms` });
    const server = tool("exec_command", { cmd: "while sleep 0.2; do date +%N; done", yield_time_ms: 250 });
    world.model.play(server, "silence");
    expect((await world.fails("timeout", "agent ask hello")).error.details.of).toBe("stall");

    world.model.play(SPAWN, tool("collaboration.wait_agent", { timeout_ms: 3_600_000 }));
    world.model.intercept = ({ prompts }) => !prompts.includes("hello");
    expect((await world.fails("timeout", "agent ask hello")).error.details.of).toBe("stall");
  });

  test("a background command doesn't hold the turn, and is stopped with it", async () => {
    const world = await setUp();
    world.model.play(tool("exec_command", { cmd: "sleep 1000", yield_time_ms: 250 }), final("started"));
    const turn = await world.ok(ASK, "--permissions=bypass", "hello");
    expect(turn.text).toBe("started");
    expect(JSON.stringify(turn.stopped_processes)).toContain("sleep 1000");
  });

  test("the model can't set a goal, which would start turns by itself", async () => {
    const world = await setUp("features.goals = true");
    expect((await world.ok(ASK, '@tool create_goal {"objective": "Go on"}')).text).toContain("unsupported call");
  });

  test("the subagents of a turn that fails don't work on", async () => {
    const world = await setUp();
    let subagent = "new";
    world.model.play(SPAWN, { type: "error", kind: "other", message: "broken" });
    world.model.intercept = async ({ prompts, toolResults }, response) => {
      if (prompts.includes("hello")) {
        if (toolResults.length > 0) await vi.waitUntil(() => subagent === "asking", { timeout: 60_000 });
        return false;
      }
      subagent = "asking";
      await once(response, "close");
      subagent = "gone";
      return true;
    };
    await world.fails("agent_failed", ASK, "hello");
    await expect.poll(() => subagent).toBe("gone");
  });
});

test("the TUI's clock, spinner and retries are no progress, and its reasoning is", () => {
  const box = `${"─".repeat(20)}\n› Ask Codex to do anything\n${"─".repeat(20)}\n`;
  const [working, ...others] = [
    "• Working (59s • esc to interrupt)",
    "◦ Working (1m 00s • esc to interrupt) · 1 background terminal running",
    "• Reconnecting... 2/5 (1h 02m 03s • esc to interrupt)\n  └ Stream disconnected\n    before completion",
    "Working (4s • esc to interrupt)",
    "◦ Weighing it up (3s • esc to interrupt)",
  ].map((status) => progressOn(`› hello\n\n${status}\n\n• Messages to be submitted\n${box}`));
  expect(others.map((progress) => progress === working)).toEqual([true, true, true, false]);
});
