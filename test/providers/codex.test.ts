import { cpSync, renameSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { eventsOf } from "../conformance/trial.js";
import { LIMIT_RESETS_AT, responses } from "../support/model/responses.js";
import type { Action } from "../support/model/script.js";
import { sendEvents } from "../support/model/server.js";
import { createWorld, type World } from "../support/world.js";

const setUp = () => createWorld({ programs: ["codex"] });

/** Another Codex client on the same home. */
async function connect(world: World) {
  const { child, output, done } = world.run(["codex", "app-server"]);
  const close = () => child.kill() && done;
  world.onCleanUp(close);
  const records = () =>
    output.stdout
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  let lastId = 0;
  async function call(method: string, params: object) {
    const id = ++lastId;
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    const reply = () => records().find((record) => record.id === id);
    await expect.poll(reply).toBeDefined();
    return reply().result;
  }
  await call("initialize", { clientInfo: { name: "other", version: "1" } });
  return { call, records, close };
}

test("another Codex client lists a task by its label and continues it, and orcr goes on from there", async () => {
  const world = await setUp();
  await world.fails("usage", "agent ask --surface task one");
  const { agent } = await world.ok("agent ask --name a --surface task --label Attic one");
  const lane = (await world.ok("agent ask --label Cellar one")).agent;
  expect(lane).toMatchObject({ surface: "lane", label: "Cellar" });

  const other = await connect(world);
  const threadId = agent.session_id;
  const { data } = await other.call("thread/list", {});
  expect(Object.fromEntries(data.map(({ id, name }) => [id, name]))).toEqual({
    [threadId]: "Attic",
    [lane.session_id]: null,
  });
  await other.call("thread/resume", { threadId });
  await other.call("turn/start", { threadId, input: [{ type: "text", text: "two" }] });
  await expect.poll(() => other.records().map(({ method }) => method)).toContain("turn/completed");
  expect((await world.fails("invalid_state", "agent resume a three")).result.delivery).toBe("not_sent");
  await other.close();
  expect((await world.ok("agent resume a --recover @recall")).text).toBe("one\ntwo");
});

test("a question that ends Codex's turn is never the final answer", async () => {
  const world = await setUp();
  const asked = await world.fails("blocked", "agent ask --name a --fail-blocked", "@ask Which? | Red | Blue");
  expect(asked.result).toMatchObject({ status: "blocked", native_status: "completed", agent: { ended_at: null } });
  await world.fails("transcript_unavailable", "agent logs a --last-response");
  await expect.poll(world.processes).toEqual([]);
});

test("neither an error that Codex recovers from nor a reply about one is a failure", async () => {
  const world = await setUp();
  world.model.intercept = (_, response) => {
    world.model.intercept = null;
    sendEvents(response, [{ type: "response.created", response: { id: "cut" } }]);
    return true;
  };
  const reply = "ERROR: 429 usage limit reached";
  expect(await world.ok("agent ask --name a", reply)).toMatchObject({ status: "completed", text: reply });
  expect(await eventsOf(world, "a", "notice")).toContainEqual({ message: expect.stringContaining("Reconnecting") });
});

test("a usage limit says when it lifts in any time zone, and an unset key is login_required", async () => {
  const world = await setUp();
  await world.fails("login_required", "agent ask --name a hello", { env: { SCRIPTED_API_KEY: undefined } });
  const { error } = await world.fails("rate_limited", "agent resume a", "@block limit", { env: { TZ: "Asia/Tokyo" } });
  expect(error.details.resets_at).toBe(LIMIT_RESETS_AT);
});

const PATIENCE = { timeout: 30_000, interval: 100 };
const SPAWN = `@tool collaboration.spawn_agent ${JSON.stringify({ task_name: "child", message: "go", fork_turns: "none" })}`;

/** The agent spawns a subagent and goes on. It says "finished" only to a request that has the subagent's result. */
function scriptSubagent(world: World, next: { subagent(): Promise<unknown>; agent(): Promise<Action | undefined> }) {
  let requests = 0;
  world.model.intercept = async ({ prompts, body }, response) => {
    let action: Action | undefined;
    if (!prompts.includes(SPAWN))
      action = await next.subagent().then(() => ({ type: "text", text: "helped" }) as const);
    else if (++requests === 1) return false;
    else if (requests === 2) action = await next.agent();
    const text = JSON.stringify(body).includes("helped") ? "finished" : "interim";
    responses.reply(action ?? { type: "text", text }, response, body);
    return true;
  };
}

const said = async (world: World) => (await eventsOf(world, "a", "message")).map(({ text }) => text);

test("a result while a subagent is at work is not the answer", async () => {
  const world = await setUp();
  scriptSubagent(world, {
    subagent: () => vi.waitUntil(async () => (await said(world)).length > 0, PATIENCE),
    agent: async () => undefined,
  });
  expect((await world.ok("agent ask --name a", SPAWN)).text).toBe("finished");
  expect(await said(world)).toEqual(["interim", "finished"]);
});

test("nor is one that the model was writing as its subagent ended", async () => {
  const world = await setUp();
  let writing = false;
  const hasEnded = async () => (await world.sh(`grep -rh '"kind":"completed"' ~/.codex/sessions`)).stdout !== "";
  scriptSubagent(world, {
    subagent: () => vi.waitUntil(() => writing, PATIENCE),
    async agent() {
      writing = true;
      await vi.waitUntil(hasEnded, PATIENCE);
      return undefined;
    },
  });
  expect((await world.ok("agent ask --name a", SPAWN)).text).toBe("finished");
  expect(await said(world)).toEqual(["interim", "finished"]);
});

test("an agent that has waited for its subagent is not asked again", async () => {
  const world = await setUp();
  const isWaiting = async () => (await eventsOf(world, "a", "tool_call")).length > 0;
  scriptSubagent(world, {
    subagent: () => vi.waitUntil(isWaiting, PATIENCE),
    agent: async () => ({ type: "tool", name: "collaboration.wait_agent", input: {} }),
  });
  await world.ok("agent ask --name a", SPAWN);
  expect(await said(world)).toEqual(["finished"]);
});

test("the sandbox holds on a resume, the shell knows its agent, and config.toml is left alone", async () => {
  const world = await setUp();
  const config = `${world.read("../.codex/config.toml")}\n[shell_environment_policy]\ninherit = "core"\n`;
  world.write("../.codex/config.toml", config);
  await world.sh("git init -q");
  await world.ok("agent ask --name a --permissions edit hello");
  await world.ok("agent fork a --name b");
  const { text } = await world.ok("agent resume b", "@sh touch inside ../outside 2>&-; echo $ORCR_PATH");
  expect([text, world.exists("inside"), world.exists("../outside")]).toEqual(["b", true, false]);
  expect(world.read("../.codex/config.toml")).toBe(config);
});

test("a command that the sandbox stops under edit is listed as denied, and doesn't fail a role", async () => {
  const world = await setUp();
  const { denied } = await world.ok("agent ask --profile edit", "@sh touch ../outside\n@sh false");
  expect(denied).toMatchObject([{ tool: "exec_command", input: { cmd: "touch ../outside" } }]);
});

test("a prompt that Codex would summarise to make it fit is refused", async () => {
  const world = await setUp();
  const { error } = await world.fails("unsupported", "agent ask -p -", { input: "word ".repeat(1_000_000) });
  expect(error.message).toContain("context window");
});

test("an agent and its fork keep their CODEX_HOME, and several rollouts of a thread are listed", async () => {
  const world = await setUp();
  const home = join(world.home, "elsewhere");
  renameSync(join(world.home, ".codex"), home);
  await world.ok("agent ask --name a one", { env: { CODEX_HOME: home } });
  await world.ok("agent fork a --name b two");
  expect((await world.ok("agent logs b")).messages.map(({ text }) => text)).toEqual(["one", "one", "two", "two"]);

  const { path } = await world.ok("agent logs a");
  const copy = join(home, "archived_sessions", basename(path));
  cpSync(path, copy);
  expect((await world.fails("transcript_unavailable", "agent logs a")).error.details.candidates).toEqual([copy, path]);

  for (const file of [path, copy]) rmSync(file);
  await world.fails("continuity_unverified", "agent fork a --name c");
});
