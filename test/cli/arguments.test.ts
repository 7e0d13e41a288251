import { expect, test } from "vitest";
import { parseArguments } from "../../src/frontends/cli/arguments.js";
import { loadAllVerbs, loadVerb } from "../../src/verbs/catalog/index.js";
import { parametersOf } from "../../src/verbs/shared/parameters.js";

const parse = async (verb, ...args: string[]) => parseArguments(await loadVerb(verb), args);

test("a flag takes the next word whatever it looks like, and text with a dash is an argument", async () => {
  for (const prompt of ["--help", "--", "-x", "", "a=b", "--model=x\ny"]) {
    expect(await parse("agent ask", "-p", prompt)).toEqual({ prompt });
    expect(await parse("agent ask", `--prompt=${prompt}`)).toEqual({ prompt });
    expect(await parse("agent ask", "--", prompt)).toEqual({ prompt });
  }
  for (const prompt of ["- first item", "--help me out", "-5", "-"])
    expect(await parse("agent ask", prompt, "--json")).toEqual({ prompt, json: true });
  expect(await parse("agent ask", "two", "words", "--help", "--bogus")).toBe("help");
  expect(await parse("loop create", "l", "--", "ls", "--help")).toEqual({ name: "l", command: ["ls", "--help"] });
});

// clipanion binds no value to a flag that has a digit in its name.
test("every flag of every verb can be given", async () => {
  for (const verb of await loadAllVerbs()) {
    for (const { key, flag, type } of parametersOf(verb))
      if (flag) expect(parseArguments(verb, type === "boolean" ? [flag] : [flag, "x"])).toHaveProperty(key);
  }
});

test.each([
  [["--no-json"], "agent ask has no flag --no-json."],
  [["--modle=x"], "agent ask has no flag --modle."],
  [["--model=x", "--json=1"], "--json takes no value."],
  [["--model"], "--model takes a value."],
  [["-ap"], "-a takes a value."],
  [["-p", "a", "b"], "--prompt was given more than once."],
  [["a", "--json", "b"], 'Unexpected argument "b".'],
])("%j is refused", (args, message) => expect(parse("agent ask", ...args)).rejects.toThrow(message));

test("long lists keep their order", async () => {
  const words = Array.from({ length: 20_000 }, (_, at) => `w${at}`);
  expect(await parse("agent kill", ...words)).toEqual({ target: words });
  const arg = words.slice(0, 250);
  const parsed = await parse("workflow run", "w", ...arg.flatMap((word) => ["--arg", word]), "--", ...words);
  expect(parsed).toEqual({ name: "w", arg, command: words });
});
