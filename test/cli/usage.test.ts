import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

test.each([
  ["agnet ask hi", "orcr agent ask"],
  ["agent aks hi", "orcr agent ask"],
  ["ask hi", "orcr agent ask"],
  ["agent list", "orcr agent ls"],
  ["agent ask --modle x hi", "--model"],
  ["agent ask --provider codex hi", "--agent"],
])("`orcr %s` suggests %s", async (words, meant) => {
  const world = await createWorld();
  expect((await world.fails("usage", words)).error.hint).toMatch(new RegExp(`Did you mean \`?${meant}`));
});

test.each([
  ["", "usage"],
  ["agent", "usage"],
  ["agent ask", "usage"],
  ["agent wait", "usage"],
  ["agent ask two words", "usage"],
  ["agent ask hi --name", "usage"],
  ["agent ask hi --name a --name b", "usage"],
  ["agent ask hi --name a --path b", "usage"],
  ["agent ask hi --timeout 30", "invalid_input"],
  ["agent ask hi --timeout soon", "invalid_input"],
  ["agent ask hi --permissions all", "invalid_input"],
  ["agent ask hi --env ORCR_ID=x", "invalid_input"],
  ["agent ask hi --cwd missing", "invalid_input"],
  ["agent ask --prompt-file missing", "invalid_input"],
  ["agent ls --limit 0", "invalid_input"],
])("`orcr %s` is %s, with a hint, on stdout and on stderr", async (words, code) => {
  const world = await createWorld();
  const { error, stderr } = await world.fails(code, words);
  expect(stderr).toBe(`orcr: ${code}: ${error.message}\norcr: hint: ${error.hint}\n`);
});

test("--help has examples and the providers, and --version the version", async () => {
  const world = await createWorld();
  const print = async (words) => (await world.start(words).done).stdout;
  expect(await print("--help")).toMatch(/Examples:.*agent ask.*Providers.*claude, codex/s);
  expect(await print("agent --help")).toMatch(/^Verbs:\n {2}agent /);
  await expectGolden(world, "help.txt", await print("agent wait --help"));
  expect(await print("help agent wait")).toBe(await print("agent wait -h"));
  expect(await print("--version")).toMatch(/^\d+\.\d+\.\d+\n$/);
});
