import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it starts an agent, waits for its turn and ends it", async () => {
  const world = await createWorld();
  const { envelope } = await world.orcr("agent ask --path review/auth", "@write notes.md hello\n@say All good");
  await expectGolden(world, "agent/ask.json", envelope);
  expect(world.read("notes.md")).toBe("hello");
});

test("--stream prints the handle, then every event, then the envelope", async () => {
  const world = await createWorld();
  const { lines, result } = await world.orcr("agent ask --stream --name a", "@sh echo hi");
  await expectGolden(world, "agent/ask-stream.json", lines);
  expect(lines.slice(1)).toEqual((await world.ok("agent inspect", result.agent.id)).events);
});

test("the prompt may be a flag, the last argument, a file or stdin, whatever it starts with", async () => {
  const world = await createWorld();
  world.write("prompt.md", "\ufeff--help from a file");
  const texts = await Promise.all([
    world.ok("agent ask -p --help"),
    world.ok("agent ask -- --version"),
    world.ok("agent ask", "- a list item"),
    world.ok("agent ask --prompt-file prompt.md"),
    world.ok("agent ask -p -", { input: "$(touch pwned) `x` \x1b[2J" }),
  ]);
  expect(texts.map(({ text }) => text)).toEqual([
    "--help",
    "--version",
    "- a list item",
    "--help from a file",
    "$(touch pwned) `x` \x1b[2J",
  ]);
});

test("a prompt of 8 MB is taken whole, and an endless one is refused", async () => {
  const world = await createWorld();
  const input = "é".repeat(4 * 2 ** 20);
  expect((await world.ok("agent ask -p -", { input })).text === input).toBe(true);
  await world.fails("invalid_input", "agent ask --prompt-file /dev/zero");
});

test("--wait limits only the waiting", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const { error, result } = await world.fails("timeout", "agent ask --name a --wait 1ms", `${gate.prompt}\ndone`);
  expect(error.details.of).toBe("wait");
  expect(result.ended_at).toBeNull();
  expect((await world.ok("agent ask --name b --wait 0", gate.prompt)).ended_at).toBeNull();
  gate.open();
  expect((await world.ok("agent wait a")).turns[0].text).toBe("done");
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s interrupts the turn, and the envelope says so", async (signal, exit) => {
  const world = await createWorld();
  const gate = world.gate();
  const asking = world.start("agent ask --name a", gate.prompt);
  await gate.reached();
  asking.child.kill(signal);
  expect(await asking.outcome()).toMatchObject({
    code: exit,
    error: { code: "interrupted" },
    result: { status: "interrupted", agent: { status: "idle" } },
  });
});

test("with no provider named, config's default is used, else the first that is installed", async () => {
  const world = await createWorld({ programs: ["codex"] });
  expect((await world.ok("agent ask hello")).agent.provider).toBe("codex");
  world.configure({ default_provider: "mock" });
  expect((await world.ok("agent ask hello")).agent.provider).toBe("mock");
});

test("an absent CLI stores nothing, and the mock is offered only on request", async () => {
  const world = await createWorld();
  const env = { ORCR_ALLOW_MOCK_PROVIDER: undefined };
  await world.fails("integration_missing", "agent ask -a claude hello");
  await world.fails("integration_missing", "agent ask hello", { env });
  await world.fails("invalid_input", "agent ask -a mock hello", { env });
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
  expect([world.exists("../.orcr/data"), world.exists("../.orcr/env")]).toEqual([false, false]);
});

test.runIf(process.getuid?.() === 0)("root gets the same default, with no warning", async () => {
  const world = await createWorld();
  const { result, warnings } = await world.orcr("agent ask hello", { privileged: true });
  expect(result.agent.permissions).toBe("workspace");
  expect(warnings).toEqual([]);
});
