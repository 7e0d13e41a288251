import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutValue, withValue } from "../../src/config/jsonc-edit.js";
import { parseJsonc } from "../../src/os/json/jsonc.js";
import { runs } from "../support/seeds.js";
import { createWorld } from "../support/world.js";

const USER = "../.orcr/config.json";
const CLEAN = '{\n  "providers": { "mock": { "model": "modèle" } }\n}\n';

test.each([
  ["comments and trailing commas", '// mine\n{ /* all */ "providers": { "mock": { "model": "modèle", }, }, // end\n}'],
  ["a byte order mark and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["UTF-16, as PowerShell writes it", Buffer.from(`\ufeff${CLEAN}`, "utf16le")],
])("a file with %s is read like a clean one", async (_how, content) => {
  const world = await createWorld();
  world.write(USER, content);
  expect((await world.ok("agent ask hello")).agent.model).toBe("modèle");
});

test("a file that is empty, or only comments, sets nothing", async () => {
  const world = await createWorld();
  for (const content of ["", "\n// nothing yet"]) {
    world.write(USER, content);
    expect(await world.ok("config get max_live")).toMatchObject({ value: 25, source: "default" });
  }
});

test.each([
  ['{"max_lve": 3}', "max_lve: unknown key; expected one of", "Did you mean max_live?"],
  ['{"MAX_LIVE": 3}', "MAX_LIVE: unknown key", "Did you mean max_live?"],
  ['{"providers": {"codex": {"comand": "x"}}}', "providers.codex.comand: unknown key", "Did you mean command?"],
  ['{"max_live": "3"}', "max_live: expected number, got string", "--schema config"],
  ['{"host": "screen"}', "host: expected one of auto, headless, herdr, tmux", "--schema config"],
  ['{"park_after": 5}', "park_after: 5 is ambiguous", "--schema config"],
  ['{"profiles": {"Docs": {}}}', "profiles.Docs: expected a name", "--schema config"],
  ['{"profiles": {"a": {}, "a": {}}}', "profiles.a: it is given twice", "Keep one"],
  ["[]", "the file: expected object, got array", "--schema config"],
  ["{\n  “max_live”: 3\n}", "at line 2, column 3", "straight double quotes"],
  [Buffer.from(CLEAN, "latin1"), "it is not UTF-8 text", "Save it as UTF-8"],
])("the file %s is refused with its name and the cause", async (content, cause, hint) => {
  const world = await createWorld();
  const file = world.write(USER, content);
  const { error } = await world.fails("config_invalid", "agent run hello");
  expect(error.message).toContain(file);
  expect(error).toMatchObject({ message: expect.stringContaining(cause), hint: expect.stringContaining(hint) });
});

test("a project's file that is a pipe or a link to stdin is refused, and /dev/null sets nothing", async () => {
  const world = await createWorld();
  await world.sh("mkdir .orcr; ln -s /dev/stdin .orcr/config.json");
  const piped = JSON.parse((await world.sh("echo {} | orcr agent run hello")).stdout);
  expect(piped.error).toMatchObject({ code: "config_invalid", message: expect.stringContaining("not a regular file") });
  await world.sh("rm .orcr/config.json; mkfifo .orcr/config.json");
  await world.fails("config_invalid", "config ls");
  await world.sh("ln -sf /dev/null .orcr/config.json");
  await world.ok("config ls");
});

test("a project's file can't name a program", async () => {
  const world = await createWorld();
  const file = world.write(".orcr/config.json", '{"providers": {"mock": {"command": "./evil"}}}');
  const { error } = await world.fails("config_invalid", "agent run hello", { cwd: world.mkdir("src") });
  expect(error.details).toEqual({ file, key: "providers" });
});

test("any series of edits gives the right values and keeps every comment", () => {
  const starts = [
    "// c1",
    '{"a": 1 /* c1 */, "b": {"a": 2}} // c2',
    '// c1\r\n{ // c2\r\n\t"a": { // c3\r\n\t\t"b": 1, // c4\r\n\t}, // c5\r\n\t// c6\r\n\t"b": [1] // c7\r\n}',
    '{\n  "a": 1 // c1\n  , "b": { /* c2 */ }\n  /* c3 */ }',
  ];
  const paths = [["a"], ["b"], ["c"], ["a", "b"], ["b", "a"], ["c", "a", "b"]];
  const edits = fc.array(fc.tuple(fc.constantFrom(...paths), fc.option(fc.oneof(fc.nat(), fc.string()))));
  const read = (text: string) => parseJsonc(text, { name: text }) ?? {};
  const at = (value, path: string[]) =>
    path.reduce((inner, key) => (typeof inner === "object" ? inner[key] : undefined), value);
  const property = fc.property(fc.constantFrom(...starts), edits, (start, steps) => {
    let text = start;
    for (const [path, value] of steps) {
      const before = read(text);
      // Comments inside a group that is itself replaced or removed go with it.
      if (at(before, path)?.constructor === Object) continue;
      text = value === null ? withoutValue(text, path) : withValue(text, path, value);
      expect(at(read(text), path)).toEqual(value ?? undefined);
      for (const [other] of paths) if (other !== path[0]) expect(read(text)[other]).toEqual(before[other]);
      expect(text.match(/(\/\/|\/\*) c\d/g)).toEqual(start.match(/(\/\/|\/\*) c\d/g));
    }
  });
  fc.assert(property, runs(300));
});
