import { expect, test } from "vitest";
import { fenced } from "../../src/contract/fence.js";
import { LIMITS } from "../../src/contract/limits.js";
import { readPrompt } from "../../src/verbs/shared/prompt-input.js";
import type { Context } from "../../src/verbs/shared/verb.js";
import { createWorld, readOutcome } from "../support/world.js";

/** Reads a prompt in this process, as a call from the SDK does. */
async function promptIn(cwd: string, input: Parameters<typeof readPrompt>[0], more: object = {}) {
  const warnings: string[] = [];
  const context = { cwd: () => cwd, warn: (text: string) => warnings.push(text), terminal: null, ...more };
  return { prompt: await readPrompt(input, context as unknown as Context), warnings };
}

test.each(["```", "a\n````\nb\n", "`` ```````", "~~~"])("the material %j can't close its own block", (text) => {
  const [fence, ...lines] = fenced(text).split("\n");
  expect(fence).toMatch(/^`{3,}$/);
  expect(lines.filter((line) => line.includes(fence))).toEqual([fence]);
  expect(lines.slice(0, -1).join("\n")).toBe(text.replace(/\n$/, ""));
});

test("each file follows the prompt under its name, and an empty one is said to be empty, or refused if it is all", async () => {
  const world = await createWorld();
  world.write("a\nb", Buffer.from("\ufeffé\r\n", "utf16le"));
  world.write("empty", "\n");
  expect(await promptIn(world.cwd, { prompt: "Go", context: ["a\nb", "empty"] })).toEqual({
    prompt: 'Go\n\nThe context from "a\\nb":\n```\né\r\n```\n\nThe context from "empty" is empty.',
    warnings: ['The context from "empty" is empty, and the prompt says so.'],
  });
  await expect(promptIn(world.cwd, { prompt: "Go", context: ["empty"] })).rejects.toThrow("The context is empty");
});

test("what is not text, is missing or is too much is refused, but not a stray byte", async () => {
  const world = await createWorld();
  world.write("latin", Buffer.from("caf\xe9", "latin1"));
  world.write("nul", "a\0b");
  world.write("half", "a".repeat(LIMITS.prompt_bytes / 2));
  const read = (...context: string[]) => promptIn(world.cwd, { prompt: "Go", context });
  expect(await read("latin")).toMatchObject({
    prompt: expect.stringContaining("caf\ufffd\n"),
    warnings: [expect.stringContaining("not UTF-8")],
  });
  await expect(read("nul")).rejects.toThrow("has NUL bytes");
  await expect(read(".")).rejects.toThrow("it is a folder");
  await expect(read("missing")).rejects.toThrow("Can't read the context in missing: ENOENT");
  await expect(read("half", "half")).rejects.toThrow(`the prompt is over ${LIMITS.prompt_bytes} bytes`);
  await expect(read("-")).rejects.toThrow("Only a command line");
  await expect(promptIn(world.cwd, { context: ["half"] })).rejects.toThrow("--context needs a prompt.");
  const withStdin = (input: object) => promptIn(world.cwd, { prompt: "Go", ...input }, { terminal: {} });
  await expect(withStdin({ prompt: "-", context: ["-"] })).rejects.toThrow("--prompt and --context can't both");
  await expect(withStdin({ context: ["-", "/dev/stdin"] })).rejects.toThrow("--context names stdin twice.");
  // As the MCP server and the sandbox's channel do, which have more access than their callers.
  const readFile = () => Promise.reject(new Error("Not for this caller."));
  await expect(promptIn(world.cwd, { prompt: "Go", context: ["half"] }, { readFile })).rejects.toThrow("Not for this");
});

test("context from stdin is no template for a fan-out, and counts for its key", async () => {
  const world = await createWorld();
  const command = ['fanout -a mock --items ["a"] --key k --context -', "Do {item}"] as const;
  const { result, warnings } = await world.orcr(...command, { input: "{item} {item.x}" });
  expect(result.items[0].turn.text).toBe("Do a\n\nThe context from stdin:\n```\n{item} {item.x}\n```");
  expect(warnings).toEqual([]);
  await world.fails("key_conflict", ...command, { input: "other" });
});

// A verb that fails at once is the cheapest that takes a prompt.
const VERB = "orcr agent send nobody hi";
const WARNING = /^stdin has data .* --context -.*<\/dev\/null/;

test.each([
  ["a pipe with data", `{ echo a; touch sent; } | { until [ -e sent ]; do :; done; ${VERB}; cat >&3; }`, "a\n", true],
  ["a file with a line left", `{ read; ${VERB}; cat >&3; } <lines`, "b\n", true],
  ["a file at its end", `{ read; read; ${VERB}; } <lines`, "", false],
  ["a closed pipe", `true | { cat; ${VERB}; }`, "", false],
  ["an open pipe with nothing in it", `mkfifo fifo; ${VERB} <>fifo`, "", false],
  ["/dev/null", `${VERB} </dev/null`, "", false],
  ["a file that a flag reads by another name", `${VERB} --context /dev/stdin <lines`, "", false],
  ["a file, for a verb with no prompt", "orcr agent ls <lines", "", false],
])("with %s, stdin stays unread and a warning is given only for data", async (_, script, left, warns) => {
  const world = await createWorld();
  world.write("lines", "a\nb\n");
  const { stdout } = await world.sh(`exec 3>left; ${script}`);
  expect(JSON.parse(stdout).warnings).toEqual(warns ? [expect.stringMatching(WARNING)] : []);
  expect(world.read("left")).toBe(left);
});

test("a socket, which Node gives its children, is warned of only if it has data", async () => {
  const world = await createWorld();
  const { stdout } = await world.sh(`${VERB}; cat`, { input: "left" });
  expect(stdout).toMatch(/"stdin has data.*\nleft$/);
  for (const options of [{ input: "" }, {}]) expect(readOutcome(await world.sh(VERB, options)).warnings).toEqual([]);
});

test("data that comes while the turn runs is warned of", async () => {
  const world = await createWorld();
  const writer = "until [ -e begun ]; do sleep 0.05; done; echo late; touch written";
  const prompt = "@sh touch begun; until [ -e written ]; do sleep 0.05; done";
  const { warnings } = readOutcome(await world.sh(`{ ${writer}; } | orcr agent ask -a mock '${prompt}'`));
  expect(warnings).toEqual([expect.stringMatching(WARNING)]);
});
