import { cpSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { claude } from "../../src/providers/claude/index.js";
import type { Launch, Session, SessionEvent } from "../../src/providers/session.js";
import { TOKENS } from "../support/model/script.js";
import { sendJson, startModelServer } from "../support/model/server.js";
import { claudeRig } from "../support/rigs/claude.js";

vi.setConfig({ testTimeout: 30_000 });

/** The real CLI in a throwaway home, before a scripted model of its own. */
async function setUp() {
  const model = await startModelServer([claudeRig.dialect]);
  const home = realpathSync(mkdtempSync(join(tmpdir(), "orcr-claude-")));
  onTestFinished(() => {
    model.close();
    rmSync(home, { recursive: true, force: true });
  });
  const cwd = join(home, "work");
  mkdirSync(cwd);
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const launch: Launch = {
    command: [resolve("test/clis/node_modules/.bin/claude")],
    cwd,
    env: { HOME: home, TMPDIR: home, PATH, ...claudeRig.env(model.url) },
    dataDir: home,
    session: { mode: "new" },
    memo: null,
    model: null,
    effort: null,
    permissions: "edit",
    persona: null,
    allowedTools: null,
    mcpServers: {},
    outputSchema: null,
    surface: "lane",
    label: null,
  };

  async function turn(text: string, more: Partial<Launch> = {}, react?: (event: SessionEvent, to: Session) => void) {
    const session = await claude.open({ ...launch, ...more });
    onTestFinished(() => session.close());
    session.send({ id: "prompt", text, raw: false });
    const events: SessionEvent[] = [];
    for await (const event of session.events) {
      events.push(event);
      react?.(event, session);
    }
    await session.close();
    const all = <Type extends SessionEvent["type"]>(type: Type) =>
      events.filter((event): event is Extract<SessionEvent, { type: Type }> => event.type === type);
    return { all, ending: all("ended")[0].ending, id: all("session")[0]?.id, usage: all("usage").at(-1)?.usage };
  }
  return { model, home, launch, turn };
}

const RATE_LIMITED = { type: "error", error: { type: "rate_limit_error", message: "slow down" } };
const SLOW_SUBAGENT = `@tool Agent ${JSON.stringify({ description: "wait", prompt: "@sleep 1h" })}`;

test("an API error that Claude labels success is a failure", async () => {
  const { turn } = await setUp();
  expect((await turn("@fail boom")).ending).toMatchObject({
    status: "failed",
    reported: true,
    failure: { code: "agent_failed", message: expect.stringContaining("boom") },
  });
});

test("neither an error that Claude recovers from nor a reply about one is a failure", async () => {
  const { turn, model } = await setUp();
  model.intercept = (_, response) => {
    model.intercept = null;
    sendJson(response, 429, RATE_LIMITED);
    return true;
  };
  const { ending, all } = await turn("API Error: 429 rate limit");
  expect(ending).toEqual({ status: "completed", text: "API Error: 429 rate limit" });
  expect(all("notice")).toHaveLength(1);
});

test("a bad key blocks the turn without Claude's ten retries", async () => {
  const { turn, model } = await setUp();
  expect((await turn("@block login")).ending).toMatchObject({ status: "blocked", blocked: { kind: "login" } });
  expect(model.requests.length).toBeLessThan(5);
});

test("a subscription's usage limit says when it lifts", async () => {
  const { turn, model, launch } = await setUp();
  const reset = Math.round(Date.now() / 1000) + 3600;
  model.intercept = (_, response) => {
    sendJson(response, 429, RATE_LIMITED, {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": reset,
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    });
    return true;
  };
  const env = { ...launch.env, ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" };
  expect((await turn("hello", { env })).ending).toMatchObject({
    blocked: { kind: "limit", resets_at: new Date(reset * 1000).toISOString() },
  });
});

test("a result while background work is open is not the answer", async () => {
  const { turn, model, launch } = await setUp();
  const wait = { command: "until [ -e go ]; do sleep 0.05; done", run_in_background: true };
  const { ending } = await turn(`@tool Bash ${JSON.stringify(wait)}`, {}, (event, session) => {
    if (event.type === "blocked") session.answer({ kind: "permission", allow: true, reason: null });
    if (event.type !== "notice") return;
    model.intercept = ({ body }, response) => {
      claudeRig.dialect.reply({ type: "text", text: "finished" }, response, body);
      return true;
    };
    writeFileSync(join(launch.cwd, "go"), "");
  });
  expect(ending).toEqual({ status: "completed", text: "finished" });
});

test("an interrupt that stops a subagent doesn't make the interim result the answer", async () => {
  const { turn } = await setUp();
  const { ending } = await turn(SLOW_SUBAGENT, {}, (event, session) => event.type === "notice" && session.interrupt());
  expect(ending).toEqual({ status: "interrupted" });
});

test("a message that an interrupt keeps from the model is given back", async () => {
  const { turn } = await setUp();
  const { all, ending } = await turn("@sleep 1h", {}, (event, session) => {
    if (event.type !== "delivered") return;
    session.send({ id: "late", text: "more", raw: false });
    session.interrupt();
  });
  expect(ending).toEqual({ status: "interrupted" });
  expect(all("undelivered")).toMatchObject([{ messageId: "late" }]);
});

test("usage and cost cover one turn, also on a resume", async () => {
  const { turn } = await setUp();
  const { id, usage } = await turn("one");
  expect(usage).toMatchObject({ input_tokens: TOKENS.input, output_tokens: TOKENS.output });
  expect(usage?.cost_usd).toBeGreaterThan(0);
  for (const mode of ["resume"] as const) {
    const next = await turn("/clear", { session: { mode, id } });
    expect(next.ending).toEqual({ status: "completed", text: "/clear" });
    expect(next.usage).toEqual({ ...usage, cost_usd: expect.closeTo(usage?.cost_usd ?? 0, 8) });
  }
});

test("cost is known while the turn still runs", async () => {
  const { turn } = await setUp();
  const { ending } = await turn("@write a.txt a\n@sleep 1h", {}, (event, session) => {
    if (event.type === "usage" && event.usage.cost_usd) session.interrupt();
  });
  expect(ending).toEqual({ status: "interrupted" });
});

test("read-only holds against the user's allow rules", async () => {
  const { turn, home, launch } = await setUp();
  mkdirSync(join(home, ".claude"));
  const permissions = { defaultMode: "acceptEdits", allow: ["Bash", "Write"] };
  writeFileSync(join(home, ".claude/settings.json"), JSON.stringify({ permissions }));
  const { all } = await turn("@sh touch a\n@write b text", { permissions: "read_only" });
  expect(all("denied")).toMatchObject([{ tool: "Bash" }, { tool: "Write" }]);
  expect(readdirSync(launch.cwd)).toEqual([]);
});

test("the transcript is found under CLAUDE_CONFIG_DIR, and a copy of it makes it ambiguous", async () => {
  const { turn, home, launch } = await setUp();
  const env = { ...launch.env, CLAUDE_CONFIG_DIR: join(home, "elsewhere") };
  const startedAt = Date.now();
  const source = { ...launch, env, startedAt, sessionId: (await turn("hello", { env })).id };
  const transcript = await claude.openTranscript(source);
  const said = [];
  for await (const { role, text } of transcript.read()) said.push(`${role}: ${text}`);
  expect(said).toEqual(["user: hello", "assistant: hello"]);

  const unavailable = (candidates: unknown[]) => ({
    failure: { code: "transcript_unavailable", details: { candidates } },
  });
  await expect(claude.openTranscript({ ...source, startedAt: Date.now() })).rejects.toMatchObject(unavailable([]));
  const copy = join(env.CLAUDE_CONFIG_DIR, "projects/copy", `${source.sessionId}.jsonl`);
  cpSync(transcript.path ?? "", copy);
  await expect(claude.openTranscript(source)).rejects.toMatchObject(unavailable([transcript.path, copy]));
});

test.runIf(process.getuid?.() === 0)("Claude's refusal of bypass to root comes with the way out", async () => {
  const { turn } = await setUp();
  const { ending, all } = await turn("hello", { permissions: "bypass" });
  expect(ending).toMatchObject({
    failure: { code: "unsupported", hint: expect.stringContaining("--permissions edit") },
  });
  expect(all("undelivered")).toHaveLength(1);
});
