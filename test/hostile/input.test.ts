import { expect, test } from "vitest";
import { createWorld, readOutcome } from "../support/world.js";

const ENDLESS = "/dev/zero";

test.each([
  ["a prompt file", `orcr agent ask --prompt-file ${ENDLESS}`, "invalid_input"],
  ["a prompt on stdin", "yes | orcr agent ask -p -", "invalid_input"],
  ["a schema", `orcr agent ask hello --schema ${ENDLESS}`, "invalid_input"],
  ["a schema's depth", "python3 -c 'print(300000 * \"[\")' > s; orcr agent ask hello --schema s", "invalid_input"],
  ["an MCP file", `orcr agent ask hello --mcp-config ${ENDLESS}`, "invalid_input"],
  ["a list of items", "yes | orcr fanout --path f --items - -p {item}", "invalid_input"],
  ["the number of items", "seq 10001 | orcr fanout --path f --items - -p {item}", "invalid_input"],
  ["the prompts of a fan-out", "seq 9000 > i; seq 300000 | orcr fanout --path f --items i -p -", "invalid_input"],
  ["a config file", `mkdir ../.orcr; ln -s ${ENDLESS} ../.orcr/config.json; orcr agent ls`, "config_invalid"],
  ["retries", "orcr agent ask hello --retries 21", "invalid_input"],
])("the limit on %s holds within 300 MB", async (_, command, code) => {
  const world = await createWorld({ newHome: true });
  expect(readOutcome(await world.sh(`ulimit -d 300000; ${command}`)).error.code).toBe(code);
});

test.each([
  ["a BOM and CRLF", Buffer.from("\ufeff@say café\r\n")],
  ["UTF-16 LE", Buffer.from("\ufeff@say café", "utf16le")],
  ["UTF-16 BE", Buffer.from("\ufeff@say café", "utf16le").swap16()],
])("a prompt file saved with %s reads the same", async (_, bytes) => {
  const world = await createWorld({ newHome: true });
  expect((await world.ok("agent ask --prompt-file", world.write("prompt", bytes))).text.trimEnd()).toBe("café");
});

test("a prompt file in a legacy encoding is refused, with the cause", async () => {
  const world = await createWorld({ newHome: true });
  const file = world.write("prompt", Buffer.from("café", "latin1"));
  expect((await world.fails("invalid_input", "agent ask --prompt-file", file)).error.message).toContain("UTF-8");
});

test.each(["mock", "claude", "codex"])(
  "on %s no secret of the environment is in the store, an envelope or argv",
  async (provider) => {
    const secret = "sk-5ecret-0f-the-user";
    const world = await createWorld({
      newHome: true,
      programs: provider === "mock" ? [] : [provider],
      env: { SOME_API_KEY: secret },
    });
    const gate = world.gate();
    const prompt = `@sh echo $SOME_API_KEY $GIVEN_TOKEN\n${gate.prompt}\n@fail stop`;
    const running = await world.orcr(`agent run -a ${provider} --name a --env GIVEN_TOKEN=${secret}-2`, prompt);
    await gate.reached();
    const argvs = world.processes().map(({ command }) => command);
    gate.open();
    const printed = [
      running,
      await world.orcr("agent wait a"),
      await world.orcr("agent inspect a"),
      await world.orcr("trace a"),
      await world.orcr("status"),
    ];
    expect(printed[2].result.events).toContainEqual(expect.objectContaining({ type: "tool_result" }));
    expect(
      [...argvs, ...printed.map(({ stdout, stderr }) => stdout + stderr)].filter((text) => text.includes(secret)),
    ).toEqual([]);
    await expect.poll(world.processes).toEqual([]);
    // The mock's transcript is the provider's own record of what its tools printed.
    expect((await world.sh(`grep -rl --exclude='*.jsonl' ${secret} ../.orcr`)).stdout).toBe("");
  },
);

test.each(["tool_result", "agent_failed"])("a secret that reads %s hides no word of orcr's own", async (secret) => {
  const world = await createWorld({ env: { AUTH_TOKEN: secret } });
  const gate = world.gate();
  await world.ok("agent run --name a", `${gate.prompt}\n@sleep 1h`);
  gate.open();
  await world.untilAgent("a", { activity: { kind: "thinking" }, session_id: expect.any(String) });
  expect((await world.fails("agent_failed", "agent ask", `@fail ${secret}`)).error.message).toBe("[AUTH_TOKEN]");
});
