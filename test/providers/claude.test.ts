import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { OUTPUT_TOOL } from "../../src/providers/claude/protocol/content.js";
import { eventsOf } from "../conformance/trial.js";
import { type MessagesBody, sendReply, toolUse } from "../support/model/anthropic.js";
import { sendJson } from "../support/model/server.js";
import { createWorld, type World } from "../support/world.js";

const setUp = (config = {}) => createWorld({ programs: ["claude"], config });

const RATE_LIMITED = { type: "error", error: { type: "rate_limit_error", message: "slow down" } };

const untilBackgroundWork = (world: World) =>
  expect.poll(() => eventsOf(world, "a", "notice")).toContainEqual({ message: "claude has background work open." });

test("neither an error that Claude recovers from nor a reply about one is a failure", async () => {
  const world = await setUp();
  world.model.intercept = (_, response) => {
    world.model.intercept = null;
    sendJson(response, 429, RATE_LIMITED);
    return true;
  };
  const reply = "API Error: 429 rate limit";
  expect(await world.ok("agent ask --name a", reply)).toMatchObject({ status: "completed", text: reply });
  expect(await eventsOf(world, "a", "notice")).toHaveLength(1);
});

test("a subscription's usage limit says when it lifts, and no login at all is login_required", async () => {
  const world = await setUp();
  const reset = Math.round(Date.now() / 1000) + 3600;
  world.model.intercept = (_, response) => {
    sendJson(response, 429, RATE_LIMITED, {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": reset,
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    });
    return true;
  };
  const keyless = { env: { ANTHROPIC_API_KEY: undefined } };
  expect((await world.ok("providers claude", keyless)).providers).toMatchObject([{ logged_in: false }]);
  await world.fails("login_required", "agent ask --name a hello", keyless);
  const env = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" };
  const { error } = await world.fails("rate_limited", "agent resume a hello", { env });
  expect(error.details.resets_at).toBe(new Date(reset * 1000).toISOString());
});

test("on Bedrock a login is not claimed, and a pane's refused credentials are told as the cloud's", async () => {
  const world = await setUp({ host: "tmux" });
  // It is too long for Claude's retry line.
  const message = "The security token included in the request is expired. ".repeat(3);
  const cloud = createServer((_, response) => sendJson(response, 403, { message })).listen(0, "127.0.0.1");
  onTestFinished(() => void cloud.close().closeAllConnections());
  await once(cloud, "listening");
  const url = `http://127.0.0.1:${(cloud.address() as AddressInfo).port}`;
  const env = {
    CLAUDE_CODE_USE_BEDROCK: "1",
    ANTHROPIC_API_KEY: undefined,
    ANTHROPIC_BEDROCK_BASE_URL: url,
    AWS_ENDPOINT_URL: url,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_REGION: "us-east-1",
    AWS_BEARER_TOKEN_BEDROCK: "dummy-token",
  };
  expect((await world.ok("providers claude", { env })).providers).toMatchObject([{ logged_in: null }]);
  const { error } = await world.fails("login_required", "agent ask --timeout 60s hello", { env });
  expect(error.hint).toContain("On Bedrock");
});

test("an interrupt that stops a subagent doesn't make the interim result the answer, and the cost stays", async () => {
  const world = await setUp();
  await world.ok("agent run --name a", `@tool Agent ${JSON.stringify({ description: "wait", prompt: "@sleep 1h" })}`);
  await untilBackgroundWork(world);
  expect((await world.agent("a")).usage.cost_usd).toBeGreaterThan(0);
  expect(await world.ok("agent interrupt a")).toMatchObject({ status: "interrupted", text: null });
});

test("several questions are answered at once, one with several choices", async () => {
  const world = await setUp();
  const ask = (question: string, multiSelect: boolean, ...labels: string[]) => ({
    question,
    header: "Question",
    multiSelect,
    options: labels.map((label) => ({ label, description: label })),
  });
  const questions = [ask("Which colour?", false, "Red", "Blue"), ask("Which sizes?", true, "S", "M", "L")];
  const { blocked } = await world.ok("agent ask --name a", `@tool AskUserQuestion ${JSON.stringify({ questions })}`);
  expect(blocked.questions).toMatchObject([{ multiple: false }, { multiple: true }]);
  const { text } = await world.ok("agent answer a --answers", '{"q1": "Mauve", "q2": ["s", "L"]}');
  expect(text).toMatch(/Which colour\?.*Mauve.*Which sizes\?.*S, L/s);
});

test("an answer that keeps missing the schema is rejected like any other", async () => {
  const world = await setUp();
  world.model.intercept = ({ body }, response) => {
    sendReply(response, body as MessagesBody, [toolUse(OUTPUT_TOOL, { size: "big" })]);
    return true;
  };
  const schema = '{"type": "object", "properties": {"size": {"type": "integer"}}}';
  const { result } = await world.fails("output_invalid", "agent ask --retries 0 --schema", schema, "hello");
  expect(result).toMatchObject({ semantic_outcome: "rejected", text: '{"size":"big"}' });
});

test("read-only holds against the user's allow rules", async () => {
  const world = await setUp();
  const permissions = { defaultMode: "acceptEdits", allow: ["Bash", "Write"] };
  world.write("../.claude/settings.json", JSON.stringify({ permissions }));
  const { denied } = await world.ok("agent ask --permissions read_only", "@sh touch a\n@write b text");
  expect(denied).toMatchObject([{ tool: "Bash" }, { tool: "Write" }]);
  expect([world.exists("a"), world.exists("b")]).toEqual([false, false]);
});

test("an effort or a tool that Claude would drop in silence is refused, and so is a prompt that can't fit", async () => {
  const world = await setUp();
  await world.fails("unsupported", "agent ask --effort enormous hello");
  await world.fails("unsupported", "agent ask --allowed-tools raed hello");
  const { result } = await world.fails("unsupported", "agent ask --model claude-haiku-4-5 --effort low hello");
  expect(result.delivery).toBe("not_sent");
  await world.fails("unsupported", "agent ask -p -", { input: "word ".repeat(1_600_000) });
  expect(world.model.requests).toHaveLength(0);
});

test("an agent and its fork keep their CLAUDE_CONFIG_DIR, and the transcript is picked by id and start", async () => {
  const world = await setUp();
  const home = join(world.home, "elsewhere");
  const first = await world.ok("agent ask --name a one", { env: { CLAUDE_CONFIG_DIR: home } });
  const forked = await world.ok("agent fork a --name b @recall");
  expect(forked.text).toBe("one");
  // Claude's own total covers the whole session.
  expect(forked.usage.cost_usd).toBeCloseTo(first.usage.cost_usd, 8);

  const { path } = await world.ok("agent logs a");
  const [older, copy] = ["older", "copy"].map((folder) => join(home, "projects", folder, basename(path)));
  world.write(older, readFileSync(path, "utf8").replaceAll(/"timestamp":"\d{4}/g, '"timestamp":"2001'));
  expect((await world.ok("agent logs a")).path).toBe(path);
  world.write(copy, readFileSync(path));
  const { error } = await world.fails("transcript_unavailable", "agent logs a");
  expect(error.details.candidates).toEqual([path, copy]);

  rmSync(join(home, "projects"), { recursive: true });
  const told = [
    (await world.fails("continuity_unverified", "agent fork a --name c")).error.hint,
    (await world.fails("transcript_unavailable", "agent logs a")).error.hint,
    ...(await world.orcr("agent export a --out a.json")).warnings,
  ];
  expect(told).toEqual(Array(3).fill(expect.stringContaining("30 days")));
});

test.runIf(process.getuid?.() === 0)("Claude's refusal of bypass to root comes with the way out", async () => {
  const world = await setUp();
  const { error, result } = await world.fails("unsupported", "agent ask --permissions bypass hi", { privileged: true });
  expect(error.hint).toContain("--permissions edit");
  expect(result.delivery).toBe("not_sent");
});
