import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { CLAUDE } from "../conformance/subjects.js";
import { eventsOf, machineFor } from "../conformance/trial.js";
import { type MessagesBody, sendReply, toolUse, trickle } from "../support/model/anthropic.js";
import { type Part, reply, TOKENS } from "../support/model/script.js";
import { sendJson } from "../support/model/server.js";
import { withStore } from "../support/store.js";
import { createWorld, type World } from "../support/world.js";

const STALL_MS = 6000;
const CALL: Part = { type: "shell", command: "true" };

const tool = (name: string, input = {}): Part => ({ type: "tool", name, input });
const hook = (command: string) => [{ hooks: [{ type: "command", command }] }];
const configure = (world: World, settings: object) => world.write("../.claude/settings.json", JSON.stringify(settings));
const badRequest = (message: string) => ({ type: "error", error: { type: "invalid_request_error", message } });

describe.each(["headless", "tmux"])("claude on %s", (host) => {
  const setUp = (config = {}) =>
    createWorld(machineFor(CLAUDE, { config: { host, permissions: "bypass", transient_retries: 0, ...config } }));

  test("a cut reply is joined to its rest, unless a call comes between or no rest comes", async () => {
    const world = await setUp();
    world.model.play(reply(["a ", "b "], "max_tokens"), reply(["c "], "max_tokens"), reply(["d"]));
    expect((await world.ok("agent ask --name a --gc never hello")).text).toBe("a b c d");
    expect((await world.ok("agent logs a --last-response")).text).toBe("a b c d");

    world.model.play(reply(["Let me"], "max_tokens"), reply([CALL]), reply(["done"]));
    expect((await world.ok("agent resume a hello")).text).toBe("done");
    world.model.play(reply(["I was about to"], "refusal"), reply(["no"]));
    expect((await world.ok("agent resume a hello")).text).toBe("no");
    world.model.play(reply([CALL]), reply([]));
    expect(await world.ok("agent resume a hello")).toMatchObject({ status: "completed", text: "" });

    world.model.play(reply(["half"], "max_tokens"), reply([]));
    expect((await world.fails("agent_failed", "agent resume a hello")).error.details.reason).toBe("max_tokens");
  });

  test("a reply whose connection breaks is given whole, or fails its turn", async () => {
    const world = await setUp();
    world.model.intercept = async ({ body }, response) => {
      // Claude may also drop the piece, and ask again.
      world.model.play(reply([JSON.stringify(body).includes('"unbro"') ? "ken" : "unbroken"]));
      if (world.model.requests.length > 1) return false;
      await trickle(response, body as MessagesBody, "text", ["unbro"]);
      response.socket?.end();
      return true;
    };
    const { result, error } = await world.orcr("agent ask hello");
    expect(["unbroken", "agent_failed"]).toContain(error?.code ?? result.text);
  });

  test("a hook's stop, and a model's that is not known to be good, fail the turn with their reason", async () => {
    const world = await setUp();
    const reason = async () => (await world.fails("agent_failed", "agent ask", "@sh true")).error.details.reason;
    const stop = hook(`echo '{"continue": false}'`);
    configure(world, { hooks: { PostToolUse: stop } });
    expect(await reason()).toBe("hook_stopped");
    configure(world, { hooks: { Stop: stop } });
    expect(await reason()).toBe("stop_hook_prevented");

    configure(world, {});
    world.model.intercept = ({ body }, response) => {
      sendReply(response, body as MessagesBody, [{ type: "text", text: "So far" }], "from_the_future");
      return true;
    };
    expect(await reason()).toBe("from_the_future");
  });

  test("the turn names the model that answered in place of another", async () => {
    const world = await setUp();
    const modelOf = (index: number) => (world.model.requests.at(index).body as MessagesBody).model;
    world.model.intercept = ({ body }, response) => {
      if ((body as MessagesBody).model === modelOf(0)) sendJson(response, 400, badRequest("not today"));
      return response.headersSent;
    };
    const { model } = await world.ok("agent ask --name a --gc never hello");
    expect([model === modelOf(0), model]).toEqual([false, modelOf(-1)]);
    expect(await eventsOf(world, "a", "notice")).toEqual([
      { message: `claude fell back from ${modelOf(0)} to ${model}.` },
    ]);

    world.model.intercept = null;
    expect((await world.ok("agent resume a hello")).model).toBe(modelOf(-1));
  });

  test("it does so too after a refusal, whose text is no part of the answer", async () => {
    const world = await setUp();
    world.model.intercept = ({ body }, response) => {
      if (!(body as MessagesBody).model.includes("fable")) return false;
      const refusal = { stop_reason: "refusal", stop_details: { type: "refusal", category: "cyber" } };
      return trickle(response, body as MessagesBody, "text", ["I was about to"], refusal).then(() => true);
    };
    const { model, text } = await world.ok("agent ask --model fable hello");
    expect([model, text]).toEqual([expect.not.stringContaining("fable"), "hello"]);
    expect(world.model.requests.at(-1).body).toMatchObject({ model });
  });

  test("a usage limit and a spend cap block the turn, and the agent goes on when it is resumed", async () => {
    const world = await setUp();
    const subscriber = { env: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" } };
    const refuse = (status: number, body: object, headers = {}) => {
      world.model.intercept = (_, response) => {
        sendJson(response, status, body, headers);
        return true;
      };
    };
    const reset = Math.round(Date.now() / 1000) + 3600;
    refuse(
      429,
      { type: "error", error: { type: "rate_limit_error", message: "slow down" } },
      {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": reset + 3600,
        "anthropic-ratelimit-unified-overage-status": "rejected",
        "anthropic-ratelimit-unified-overage-reset": reset,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    );
    const { error } = await world.fails("rate_limited", "agent ask --name a --gc never hello", subscriber);
    expect(error.details.resets_at).toBe(new Date(reset * 1000).toISOString());
    if (host === "tmux") {
      const [, file] = /--settings=(\S+)/.exec(
        world
          .processes()
          .map(({ command }) => command)
          .join(" "),
      );
      expect(JSON.parse(world.read(file)).autoContinueAtUsageLimit).toBe(false);
    }
    world.model.intercept = null;
    const tuis = () => withStore(world, (store) => store.prepare("SELECT id FROM panes").pluck().all());
    const [limited] = tuis();
    expect((await world.ok("agent resume a again", subscriber)).text).toContain("again");
    // Nothing is typed to a TUI that is about to open its dialog on the limit.
    if (host === "tmux") expect(tuis()).toEqual([expect.not.stringMatching(String(limited))]);

    const cap = "You have reached your specified API usage limits. You will regain access on 2099-01-01 at 00:00 UTC.";
    for (const status of [400, 403]) {
      refuse(status, badRequest(cap));
      const { error } = await world.fails("rate_limited", "agent ask hello");
      expect(error.details.resets_at).toBe("2099-01-01T00:00:00.000Z");
    }
  });

  test("every denied call is listed, and a compaction's tokens count", async () => {
    const world = await setUp();
    const secret = world.write("secret", "");
    configure(world, {
      permissions: { deny: ["Bash(rm *)", `Read(/${secret})`] },
      hooks: { PreToolUse: hook("grep -q forbidden && exit 2; exit 0") },
    });
    const calls = [
      tool("Bash", { command: "rm x" }),
      tool("Read", { file_path: secret }),
      tool("Glob", { pattern: "forbidden" }),
    ];
    world.model.play(reply(calls), reply([CALL]), reply(["<summary>So far</summary>"]), reply(["done"]));
    world.model.intercept = (_, response) => {
      if (world.model.requests.length === 3) sendJson(response, 400, badRequest("prompt is too long"));
      return response.headersSent;
    };
    const { text, denied, usage } = await world.ok("agent ask hello");
    expect(denied.map(({ tool }) => tool).sort()).toEqual(["Bash", "Glob", "Read"]);
    expect([text, usage.input_tokens, usage.output_tokens]).toEqual(["done", 4 * TOKENS.input, 4 * TOKENS.output]);
    expect(usage.unpriced_turns).toBe(0);
  });

  test("under bypass a model leaves plan mode unasked, and may then do anything again", async () => {
    const world = await setUp();
    const turn = await world.ok(
      "agent ask",
      "@tool EnterPlanMode\n@tool ExitPlanMode\n@sh touch ../planned\n@write ../b b",
    );
    expect(turn).toMatchObject({ status: "completed", denied: [] });
    expect([world.exists("../planned"), world.exists("../b")]).toEqual([true, true]);
  });

  test.each(["text", "thinking"] as const)("%s that comes slowly is no stall, until it stops coming", async (type) => {
    const world = await setUp({ stall_timeout: `${STALL_MS}ms` });
    let flowing = true;
    async function* lines() {
      for (let line = 0; flowing; line++) {
        yield `Line ${line} of a long reply.\n\n`;
        await sleep(200);
      }
    }
    world.model.intercept = ({ body }, response) =>
      trickle(response, body as MessagesBody, type, lines()).then(() => true);
    world.onCleanUp(() => (flowing = false));
    await world.ok("agent run --name a hello");
    await expect.poll(() => world.model.requests).toHaveLength(1);
    await sleep(STALL_MS + 2000);
    expect((await world.agent("a")).status).toBe("working");
    flowing = false;
    expect((await world.fails("timeout", "agent wait a")).error.details.of).toBe("stall");
  });

  test.each([
    tool("Agent", { description: "wait", prompt: "SLOW" }),
    tool("Workflow", { script: "export const meta = { name: 'w', description: 'd' };\nreturn await agent('SLOW')" }),
  ])("a slow tool within its $name is neither a stall nor a background command", async (call) => {
    const world = await setUp({ stall_timeout: `${STALL_MS}ms`, background_wait: "1ms" });
    const command = `true; sleep ${STALL_MS / 1000 + 2}; touch slept`;
    world.model.play(reply([call]), reply(["done"]));
    world.model.intercept = ({ prompts, toolResults, body }, response) => {
      if (prompts[0] === "hello" || toolResults.length > 0) return false;
      sendReply(response, body as MessagesBody, [toolUse("Bash", { command })]);
      return true;
    };
    expect(await world.ok("agent ask hello")).toMatchObject({ status: "completed", text: "done" });
    expect(world.exists("slept")).toBe(true);
  });

  test.each([true, false])("a subagent's silent model is a stall too (in the background: %s)", async (inBackground) => {
    const world = await setUp({ stall_timeout: `${STALL_MS}ms` });
    const task = { description: "wait", prompt: "@sleep 1h", run_in_background: inBackground };
    const { error } = await world.fails("timeout", "agent ask", `@tool Agent ${JSON.stringify(task)}`);
    expect(error.details.of).toBe("stall");
  });
});
