import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { expect, test } from "vitest";
import { obstacleIn } from "../../src/providers/acp/endings.js";
import { createWorld } from "../support/world.js";

const custom = (...flags: string[]) =>
  createWorld({
    programs: ["scripted-acp"],
    config: { default_provider: "custom", providers: { custom: { acp: ["scripted-acp", ...flags] } } },
  });

const cursor = () =>
  createWorld({ programs: ["scripted-acp"], config: { providers: { cursor: { command: "scripted-acp" } } } });

test("history that is replayed after the load has returned stays out of the answer, and is in the logs", async () => {
  const world = await custom("--late-replay");
  await world.ok("agent ask --name a one");
  expect((await world.ok("agent resume a two")).text).toBe("two");
  expect((await world.ok("agent logs a")).messages.map(({ text }) => text)).toEqual(["one", "one", "two", "two"]);
});

test("logs --follow replays the conversation when the turn is over", async () => {
  const world = await custom();
  await world.ok("agent run --name a", "@sh echo hello");
  const { lines } = await world.orcr("agent logs a --follow");
  expect(lines.at(-1).message).toMatchObject({ role: "assistant", text: "hello" });
  expect(lines.filter(({ message }) => message.role === "user")).toHaveLength(1);
});

test("an agent that can't load a session is not given a follow-up", async () => {
  const world = await custom("--no-load");
  await world.ok("agent ask --name a one");
  await world.fails("transcript_unavailable", "agent logs a");
  expect((await world.fails("continuity_unverified", "agent resume a two")).result.delivery).toBe("not_sent");
});

test.each([
  ["--logged-out", "login_required"],
  ["--protocol-2", "protocol_mismatch"],
])("an agent that is %s is %s, before it has the prompt", async (flag, code) => {
  const world = await custom(flag);
  expect((await world.fails(code, "agent ask hello")).result.delivery).toBe("not_sent");
});

test.each(["refusal", "end_turn"])("a turn that ends with %s and no word has failed", async (reason) => {
  const world = await custom();
  const { error } = await world.fails("agent_failed", "agent ask", `@tool stop {"reason": "${reason}"}`);
  expect(error.details.stop_reason).toBe(reason);
});

test("an agent that gives up in silence after a denial is blocked, and goes on with the answer", async () => {
  const world = await cursor();
  const script = '@write note.txt hello\n@tool stop {"reason": "end_turn"}';
  expect((await world.ok("agent ask --name a --permissions read_only", script)).blocked.kind).toBe("unknown");
  expect(await world.ok("agent answer a", "Only describe it.")).toMatchObject({
    status: "completed",
    turn_number: 1,
    text: "Only describe it.",
  });
});

test("an agent that ignores an interrupt is stopped, and is not said to have agreed", async () => {
  const world = await custom("--deaf");
  const gate = world.gate();
  await world.ok("agent run --name a", gate.prompt);
  await gate.reached();
  expect(await world.ok("agent interrupt a")).toMatchObject({ status: "interrupted", native_status: "unknown" });
  expect(world.processes().filter(({ agent }) => agent)).toEqual([]);
});

test("a program that doesn't speak the protocol fails within start_timeout", async () => {
  const world = await createWorld({ config: { start_timeout: "1s", providers: { mute: { acp: ["sleep", "1000"] } } } });
  const { error } = await world.fails("agent_failed", "agent ask -a mute hello");
  expect(error.details).toEqual({ start_timeout_ms: 1000 });
});

test("Cursor gets its mode and full model id again on a resume, and a model that it lacks is refused", async () => {
  const world = await cursor();
  await world.ok("agent ask --name a --permissions read_only --model composer hello");
  expect((await world.ok("agent resume a", "@tool settings")).text).toBe("ask composer[fast=true]");
  await world.fails("unsupported", "agent ask --model nonesuch hello");
});

test("under edit Cursor's plan needs approval, and so does an edit that a link leads out of the cwd", async () => {
  const world = await cursor();
  await world.sh("ln -s .. up");
  const plan = JSON.stringify({ method: "cursor/create_plan", params: { plan: "Tidy up." } });
  const first = await world.ok("agent ask --name a --permissions edit", `@tool request ${plan}\n@write up/x.txt x`);
  expect(first.blocked).toMatchObject({ tool: "create_plan", input: { plan: "Tidy up." } });
  expect((await world.ok("agent answer a --allow")).blocked).toMatchObject({ tool: "edit" });
  expect((await world.ok("agent answer a --deny")).text).toContain("accepted");
});

test("Gemini is refused MCP servers that it would ignore, in a folder that it doesn't trust", async () => {
  const world = await createWorld({ programs: ["gemini"] });
  const servers = '{"mcpServers": {"words": {"command": "true"}}}';
  const env = { GEMINI_CLI_TRUST_WORKSPACE: undefined };
  const { error, result } = await world.fails("unsupported", "agent ask --mcp-config", servers, "hello", { env });
  expect([error.hint, result.delivery]).toEqual([expect.stringContaining("trust the folder"), "not_sent"]);
});

test.each([
  ["API key not valid. Please pass a valid API key.", "login"],
  ["Incorrect API key provided.", "login"],
  ["You exceeded your current quota.", "limit"],
  ["Rate limit reached for requests.", "limit"],
  ["The model is overloaded.", undefined],
])("an agent's error that says %j is an obstacle of kind %s", (details, kind) => {
  expect(obstacleIn(new RequestError(-32603, "Internal error", { details }))?.kind).toBe(kind);
});
