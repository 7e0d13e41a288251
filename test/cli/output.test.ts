import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "../support/world.js";

const MEGABYTE = "@sh head -c 1048576 /dev/zero | tr '\\0' x";

test("a 1 MB answer arrives whole through a slow pipe", async () => {
  const world = await createWorld();
  const reader = 'while IFS= read -r -N 30000 part || [ -n "$part" ]; do printf %s "$part"; sleep 0.01; done';
  const { stdout } = await world.sh(`orcr agent ask "$PROMPT" | ${reader}`, { env: { PROMPT: MEGABYTE } });
  expect(JSON.parse(stdout).result.text).toHaveLength(2 ** 20);
});

test("a reader that leaves early gets no stack, and the result stays new", async () => {
  const world = await createWorld();
  const env = { PROMPT: MEGABYTE };
  expect(await world.sh('orcr agent ask --name a "$PROMPT" | head -c1', { env })).toMatchObject({
    stdout: "{",
    stderr: "",
  });
  expect((await world.ok("agent wait a --new")).turns).toHaveLength(1);
  expect((await world.ok("agent wait a --new")).turns).toHaveLength(0);
});

test.runIf(existsSync("/dev/full"))("output that can't be written is no success, and its turn stays new", async () => {
  const world = await createWorld();
  for (const words of ["agent ask --name a hello", "completion bash", "events --follow --since 0"]) {
    const failed = { code: 1, stderr: expect.stringMatching(/^orcr: Can't write to stdout: ENOSPC/) };
    expect(await world.sh(`orcr ${words} >/dev/full`), words).toMatchObject(failed);
  }
  expect((await world.ok("agent wait a --new")).turns).toHaveLength(1);
});

test("an agent's text never reaches stderr as an escape code", async () => {
  const world = await createWorld();
  const { stderr } = await world.fails("agent_failed", "agent ask", "@fail \x1b]0;title\x07\x1b[2J");
  expect(stderr).toContain("title");
  expect(stderr).not.toContain("\x1b");
});

test("on a terminal the envelope is indented, unless --json", async () => {
  const world = await createWorld();
  const onTerminal = async (command) => {
    const python = "import pty, sys; pty.spawn(sys.argv[1:])";
    return (await world.run(["python3", "-c", python, ...command.split(" ")], { input: "" }).done).stdout;
  };
  expect(await onTerminal("orcr agent ls")).toMatch(/^\{\r\n {2}"v": 1,/);
  expect(await onTerminal("orcr agent ask -p --json")).toMatch(/\{\r\n {2}"v": 1,/);
  expect(await onTerminal("orcr agent ls --json")).toMatch(/^\{"v":1,.*\}\r\n$/);
});
