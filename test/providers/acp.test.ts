import { expect, test } from "vitest";
import { createWorld, type World } from "../support/world.js";

const custom = (...flags: string[]) =>
  createWorld({
    programs: ["scripted-acp"],
    config: {
      default_provider: "custom",
      permissions: "bypass",
      providers: { custom: { acp: ["scripted-acp", ...flags] } },
    },
  });

const cursor = (...flags: string[]) =>
  createWorld({
    programs: ["scripted-acp"],
    config: { providers: { cursor: { command: ["scripted-acp", ...flags] } } },
  });

const heardBy = async (world: World, target: string) =>
  world.read(`../.scripted-acp/${(await world.agent(target)).session_id}.jsonl`);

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

test("an agent that stops at a denial is told to go on, and is blocked if it still has nothing to say", async () => {
  const world = await cursor();
  const script = '@write note.txt hello\n@tool stop {"reason": "end_turn"}';
  expect((await world.ok("agent ask --name a --permissions read_only", script)).blocked.kind).toBe("unknown");
  expect(await heardBy(world, "a")).toContain("That call was refused");
  expect(await world.ok("agent answer a", "Only describe it.")).toMatchObject({
    status: "completed",
    turn_number: 1,
    text: "Only describe it.",
  });
});

test("guidance is sent once, and again when it changes, and stays out of the logs", async () => {
  const world = await cursor();
  await world.ok("agent ask --name a one");
  await world.ok("agent resume a two");
  expect((await heardBy(world, "a")).match(/You can write only in/g)).toHaveLength(1);
  await world.ok("agent mode a bypass");
  await world.ok("agent resume a three");
  expect(await heardBy(world, "a")).toContain("no longer apply");
  const { messages } = await world.ok("agent logs a");
  expect(messages.filter(({ role }) => role === "user").map(({ text }) => text)).toEqual(["one", "two", "three"]);
});

test("a custom agent starts only under an explicit bypass", async () => {
  const world = await createWorld({
    programs: ["scripted-acp"],
    config: { providers: { own: { acp: ["scripted-acp"] } } },
  });
  expect((await world.fails("unsupported", "agent ask -a own hello")).error.hint).toContain("--permissions bypass");
  await world.ok("agent ask -a own --permissions bypass hello");
});

test.each([
  ["gemini", "scripted-acp"],
  ["opencode", "sh", "-c", '[ "$0" = --version ] && echo opencode v3.0.0 || exec scripted-acp'],
])("a major version of %s that orcr doesn't know gets no prompt below bypass", async (provider, ...command) => {
  const world = await createWorld({
    programs: ["scripted-acp"],
    config: { default_provider: provider, providers: { [provider]: { command } } },
  });
  const { error, result } = await world.fails("unsupported", "agent ask --permissions read_only hello");
  expect([error.details.version, result.delivery]).toEqual([expect.stringMatching(/^\d\.0\.0$/), "not_sent"]);
  await world.ok("agent ask --permissions bypass hello");
});

test("a Copilot too old to say when a turn has failed gets no prompt, even under bypass", async () => {
  const config = { providers: { copilot: { command: "scripted-acp" } } };
  const world = await createWorld({ programs: ["scripted-acp"], config });
  const { error, result } = await world.fails("unsupported", "agent ask -a copilot --permissions bypass hello");
  expect([error.hint, result.delivery]).toEqual([expect.stringContaining("1.0.81"), "not_sent"]);
});

test("an opencode that has ignored orcr's settings gets no prompt", async () => {
  const command = ["sh", "-c", '[ "$0" = --version ] && echo 2.9.0 || exec scripted-acp'];
  const world = await createWorld({ programs: ["scripted-acp"], config: { providers: { opencode: { command } } } });
  expect((await world.fails("unsupported", "agent ask -a opencode hello")).result.delivery).toBe("not_sent");
});

test("an agent that edits beyond its bounds without asking is stopped", async () => {
  const world = await cursor("--never-ask");
  await world.ok("agent ask", "@write note.txt text");
  await world.fails("unsupported", "agent ask", "@write ../outside.txt text\n@sleep 1m");
});

test("Cursor isn't started where it would load a clone's hooks, and its commands get no secret", async () => {
  const world = await cursor();
  await world.ok("agent ask --name a --permissions edit", "@sh echo [$MY_TOKEN]", {
    env: { MY_TOKEN: "tok-0123456789" },
  });
  expect((await world.ok("agent answer a --allow")).text).toBe("[]");
  world.write(".cursor/hooks.json", "{}");
  expect((await world.fails("unsupported", "agent ask hello")).error.hint).toContain("--trust-project");
  await world.fails("unsupported", "agent logs a");
  await world.ok("agent ask --trust-project hello");
});

test("a fetch is allowed only from the hosts that the agent may reach", async () => {
  const world = await cursor();
  const fetching = (url: string) => {
    const toolCall = { toolCallId: url, kind: "fetch", rawInput: { url } };
    const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
    return `@tool request ${JSON.stringify({ method: "session/request_permission", params: { sessionId: "", toolCall, options } })}`;
  };
  const script = ["https://a.example/", "https://a.example@b.example/"].map(fetching).join("\n");
  const verdicts = async (flags: string) =>
    (await world.ok(`agent ask --profile tester ${flags}`, script)).text.match(/allow|reject/g);
  expect(await verdicts("")).toEqual(["reject", "reject"]);
  expect(await verdicts("--allow-host a.example")).toEqual(["allow", "reject"]);
  expect(await verdicts("--network")).toEqual(["allow", "allow"]);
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
  const { error } = await world.fails("agent_failed", "agent ask -a mute --permissions bypass hello");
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
