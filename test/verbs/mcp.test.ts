import { expect, test } from "vitest";
import { loadAllVerbs } from "../../src/verbs/catalog/index.js";
import { idle, lastTurn, working } from "../delegation/family.js";
import { expectGolden } from "../support/golden.js";
import { connectMcp } from "../support/mcp-client.js";
import { createWorld } from "../support/world.js";

test("every verb that needs no terminal is a tool, and the list is short", async () => {
  const world = await createWorld();
  const { client } = await connectMcp(world);
  const { tools } = await client.listTools();
  const verbs = (await loadAllVerbs()).filter(({ cliOnly, name }) => !cliOnly && name !== "server status");
  expect(tools.map(({ name }) => name).sort()).toEqual(verbs.map(({ name }) => name.replaceAll(" ", "_")).sort());
  expect(JSON.stringify(tools).length / tools.length).toBeLessThan(800);
  const samples = tools.filter(({ name }) => ["agent_send", "agent_wait"].includes(name));
  await expectGolden(world, "mcp.json", { instructions: client.getInstructions(), samples });
});

test("an agent is told of a few tools, in under 1,500 tokens, and reaches every other verb through one", async () => {
  const world = await createWorld();
  const { client, call } = await connectMcp(world, (await idle(world, "team/lead", "--permissions edit")).as);
  const { tools } = await client.listTools();
  await expectGolden(world, "mcp-agent-tools.txt", tools.map((tool) => `${JSON.stringify(tool)}\n`).join(""));
  // Such JSON has about four characters a token, and no tokenizer is known to give fewer than three.
  expect(JSON.stringify(tools).length).toBeLessThan(1500 * 3);

  const { result } = await call("agent_ask", { name: "child", prompt: `@say ${"x".repeat(9000)}` });
  expect(result).toEqual({
    path: "/team/child",
    status: "completed",
    text: expect.stringMatching(/\[cut]$/),
    rest: expect.stringMatching(/^orcr agent wait \w+ --turn 1$/),
  });
  const whole = await call("agent_wait", { target: [result.path], turn: 1, brief: false });
  expect(whole.result.turns[0].text).toHaveLength(9000);
  expect((await call("call", { verb: "work add", input: { title: "Plan" } })).result).toMatchObject({ title: "Plan" });
  expect((await call("call", { verb: "orcr agent inspect", target: "child" })).kind).toBe("inspection_brief");
  expect((await call("call", { verb: "contract", input: { verb: "verify" } })).kind).toBe("verb_brief");
  await expect(call("call", { input: null })).rejects.toThrow("Name a verb");
  await expect(call("call", { verb: "agent lst" })).rejects.toThrow("agent_ls");
});

test("any other client gets brief results if it asks, or if the server was started with --brief", async () => {
  const world = await createWorld();
  const [plain, brief] = await Promise.all([connectMcp(world), connectMcp(world, {}, "--brief")]);
  expect((await plain.call("agent_ls", { brief: true })).kind).toBe("agents_brief");
  expect((await brief.call("agent_ls")).kind).toBe("agents_brief");
  expect((await brief.call("agent_ls", { brief: false })).kind).toBe("agents");
});

test("a tool returns the verb's envelope, and bad input is an error that the model can read", async () => {
  const world = await createWorld();
  const { call, client, child } = await connectMcp(world);
  child.stdin.write("not json\n\n[]\n");
  const schema = { type: "object", required: ["a"] };
  expect((await call("agent_ask", { prompt: '{"a": "é"}', schema, timeout: "5m" })).result.output).toEqual({ a: "é" });
  expect((await call("agent_ask", { promt: "hi" })).error).toMatchObject({
    code: "usage",
    hint: expect.stringContaining("prompt"),
  });
  expect((await call("agent_ls", { limit: "many" })).error.code).toBe("invalid_input");
  expect((await call("events", { follow: true })).error.code).toBe("usage");
  expect((await call("agent_ask", { promptFile: "/dev/stdin" })).error.code).toBe("invalid_input");
  await expect(call("agent_asc")).rejects.toThrow("agent_ask");
  await expect(client.listPrompts()).rejects.toThrow("Method not found");
});

test("it takes the largest prompt, which is over 10 MB as JSON", async () => {
  const world = await createWorld();
  const { call } = await connectMcp(world);
  expect((await call("agent_send", { target: "main", prompt: '"'.repeat(8 * 2 ** 20) })).error).toBeNull();
});

test("a call reports progress, holds up no other, and interrupts its turn when it is cancelled", async () => {
  const world = await createWorld();
  const parent = await working(world, "parent");
  const { call } = await connectMcp(world, parent.as);
  const cancel = new AbortController();
  const said: unknown[] = [];
  const request = { signal: cancel.signal, onprogress: ({ message }: { message?: string }) => said.push(message) };
  const asking = call("agent_ask", { name: "child", prompt: world.gate().prompt }, request);
  await expect.poll(() => said).toContain("child: tool shell");
  expect((await call("agent_ls")).result.agents).toHaveLength(2);
  cancel.abort();
  await expect(asking).rejects.toThrow();
  // The outcome never reached the parent, so it is still news.
  expect((await call("inbox", { wait: "5m" })).result.messages[0].text).toContain("ended as interrupted");
  await call("agent_resume", { target: "child", prompt: "again" });
  expect((await call("inbox")).result.messages).toEqual([]);
});

test.each(["the end of its input", "SIGTERM"])(
  "at %s it interrupts the turns that it waits for, and exits",
  async (end) => {
    const world = await createWorld();
    const { call, child, done } = await connectMcp(world);
    const gate = world.gate();
    await call("agent_run", { name: "left", prompt: gate.prompt });
    const asking = call("agent_ask", { name: "asked", prompt: gate.prompt }).catch(() => "unanswered");
    await world.untilAgent("asked", { status: "working" });
    if (end === "SIGTERM") child.kill(end);
    else child.stdin.end();
    expect([(await done).code, await asking]).toEqual([0, "unanswered"]);
    expect((await lastTurn(world, "asked")).status).toBe("interrupted");
    gate.open();
    expect((await lastTurn(world, "left")).status).toBe("completed");
  },
);

test("for an agent it starts children with that agent's environment, whatever its own is", async () => {
  const world = await createWorld();
  const { as } = await idle(world, "team/lead", "--env SOME_KEY=abc");
  const { call, client } = await connectMcp(world, as);
  expect(client.getInstructions()).toContain("/team/lead");
  const { result } = await call("agent_ask", { name: "child", prompt: "@sh echo $SOME_KEY", brief: false });
  expect(result).toMatchObject({ text: "abc", agent: { path: "team/child", parent_path: "team/lead" } });
});

test("it reads no file for an agent below bypass, and never falls back to the root's rights", async () => {
  const world = await createWorld();
  const { as } = await idle(world, "agent", "--permissions bypass");
  const { call } = await connectMcp(world, as);
  const file = world.write("file.json", '{"mcpServers": {}}');
  expect((await call("agent_send", { target: "main", promptFile: file })).error).toBeNull();
  await world.ok("agent mode agent read_only");
  for (const input of [{ promptFile: file }, { prompt: "hi", schema: file }, { prompt: "hi", mcpConfig: file }])
    expect((await call("agent_run", input)).error.message).toContain("read a file");
  expect((await call("fanout", { items: file, prompt: "{item}" })).error.message).toContain("read a file");
  await world.ok("agent kill agent");
  await world.ok("agent rm agent");
  expect((await call("agent_run", { prompt: "hi" })).error.code).toBe("not_permitted");
  expect((await call("agent_run", { promptFile: file })).error.code).toBe("not_permitted");
});
