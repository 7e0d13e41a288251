import fc from "fast-check";
import { expect, test } from "vitest";
import { followRecipe } from "../../src/config/mcp-server.js";
import { checkConfig, parseConfig } from "../../src/config/parse.js";
import { flattenRules, roughMatcherOf } from "../../src/git/snapshots/ignore-rules.js";
import { parseJsonc } from "../../src/os/json/jsonc.js";
import { parseOutput } from "../../src/processes/runner/parse-output.js";
import { readCues } from "../../src/providers/mock/agent/cues.js";
import { compileOutputSchema } from "../../src/services/output-schema/compile.js";
import { readEnvFile } from "../../src/services/runs/env-file.js";
import { parseItems } from "../../src/services/teams/items/index.js";
import { ITEM_FORMATS } from "../../src/services/teams/items/list.js";
import { fieldsIn, fillTemplate } from "../../src/services/teams/template.js";
import { readMcpConfig } from "../../src/verbs/shared/mcp-config.js";
import { damagedJson, damagedText, fuzz, scratch, word } from "./damage.js";

// The files that users write. The export has test/transfer/file.test.ts.

function jsonWithKeys(keys: string[]) {
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.double(),
      fc.boolean(),
      fc.constant(null),
      fc.array(tie("value"), { maxLength: 2 }),
      tie("object"),
    ),
    object: fc.dictionary(fc.constantFrom(...keys, "__proto__", "constructor"), tie("value"), { maxKeys: 2 }),
  }));
  return object.map((value) => JSON.stringify(value));
}

const PROFILES = { profiles: { docs: { persona: "Write.", allowed_tools: ["read"], timeout: "5m", setup: "make" } } };
const CONFIG = {
  ...PROFILES,
  ...{ max_live: 4, host: "tmux", park_after: "5m", herdr: { session: "a" }, hooks: { blocked: ["true"] } },
  providers: { claude: { command: ["claude"], model: "m" }, own: { acp: ["own"] } },
};

test("a config that is accepted has no NUL, which no program could be started with", () => {
  const keys = [...Object.keys(CONFIG), "session", "claude", "command", "acp", "prices", "timeout"];
  const config = fc.oneof(jsonWithKeys(keys), damagedJson(CONFIG, PROFILES));
  return fuzz(fc.tuple(config, fc.constantFrom("user", "project")), 1000, ([text, layer]) => {
    expect(JSON.stringify(checkConfig(parseConfig(text, "config"), "config", layer))).not.toContain("\\u0000");
  });
});

const SCHEMA = {
  type: "object",
  properties: { a: { type: "integer", multipleOf: 2 }, b: { type: "array", items: { $ref: "#/$defs/name" } } },
  required: ["a"],
  $defs: { name: { anyOf: [{ type: "string", pattern: "^a+$", format: "email" }, { enum: [1, null] }] } },
};

test("a schema that is accepted can judge any answer", () => {
  const keys = ["type", "properties", "items", "$ref", "$id", "enum", "pattern", "required", "anyOf", "format", "a"];
  const answer = fc.oneof(fc.json(), damagedText('Here:\n```json\n{"a": 2, "b": ["aa", 12345678901234567890]}\n```'));
  return fuzz(fc.tuple(fc.oneof(jsonWithKeys(keys), damagedJson(SCHEMA)), answer), 150, async ([text, answer]) => {
    const schema = { ...Object(parseJsonc(text, { name: "the schema" })) };
    await compileOutputSchema(schema);
    expect(["output", "miss"]).toEqual(expect.arrayContaining(Object.keys(await parseOutput(answer, schema))));
  });
});

const LISTS = [
  'src/a.ts\nM\t"caf\\303\\251.ts"\n',
  "a.ts\0b.ts\0",
  "---\ntitle: Work\n---\n# Work\n\n- [ ] `a.ts`\n  more\n- b\n",
  'Export\nfile,title\na.ts,"Fix, ""it"""\nb.ts,="007"\nTotal,2\n',
  "sep=;\nfile;size\na.ts;1\n",
  "| file | size |\n| --- | --- |\n| a.ts | 1 |\n",
  "FILE   SIZE\na.ts   1\n",
  '```json\n// all\n{"items": [{"file": "a.ts", "id": 12345678901234567890},]}\n```\n',
  '{"file": "a.ts"}\n{"file": ["b.ts"]}\n',
  "items:\n- &one\n  file: a.ts\n  size: 1.10\n- <<: *one\n  more: [*one, *one]\n",
];

test("a list of items that is accepted gives a prompt for each", () => {
  const given = fc.record({
    text: fc.oneof({ arbitrary: damagedText(...LISTS), weight: 5 }, damagedJson([{ file: "a.ts", size: [1] }])),
    label: fc.constantFrom("", "", "csv", "md", "yaml", "jsonl"),
    format: fc.option(fc.constantFrom(...ITEM_FORMATS), { nil: undefined, freq: 2 }),
    template: fc.oneof(fc.constantFrom("{item}", "{item.file}"), damagedText("{index}: {item.file.0} {item.size}")),
  });
  return fuzz(given, 600, async ({ template, ...list }) => {
    const items = await parseItems({ ...list, fields: fieldsIn(template), warn() {} });
    expect(fillTemplate(template, items)).toEqual(items.map(() => expect.stringMatching(/\S/)));
  });
});

const SERVERS = {
  mcpServers: {
    local: { command: "srv", args: ["--key", "a1B2c3D4e5F6g7H8i9J0", `\${env:HOME}`], env: { PORT: 80 }, cwd: "~" },
    remote: { type: "sse", url: `http://localhost/\${PART}`, headers: { Authorization: `Bearer \${TOKEN}` } },
    filtered: { command: ["srv"], envFile: ".env", env_vars: ["TOKEN"], enabled_tools: ["a"], disabled: false },
  },
};

test("an MCP server that is accepted is made again the same from its recipe, or names the secret that it lacks", () => {
  const { root, write } = scratch();
  const env = { HOME: root, PART: "mcp", TOKEN: "z9Y8x7W6v5U4t3S2r1Q0" };
  const envFile = write(".env", "A=b\n");
  return fuzz(damagedJson(SERVERS), 200, async (text) => {
    const file = write(".mcp.json", text);
    for (const { server, recipe } of Object.values(await readMcpConfig(file, { env, cwd: () => root, warn() {} }))) {
      const again = followRecipe(recipe, env, { [file]: text, [envFile]: "A=b\n" });
      // A secret that is written with an escape or as 1e999 is not in the file as such.
      if ("unset" in again && /\\|1e999/.test(text)) expect(again.unset.join()).toMatch(/^(MCP_\w+_SECRET_\d+,?)+$/);
      else expect(again).toEqual(server);
    }
  });
});

test("an env file that is accepted has only variables that a program can be given", () => {
  const { write } = scratch();
  return fuzz(damagedText("# keys\nexport A=b # c\nB=\"two\nlines\"\nC='d'\n"), 200, async (text) => {
    for (const pair of Object.entries(await readEnvFile(write("env", text))))
      expect(pair.join("=")).toMatch(/^[\w.-]+=[^\0]*$/);
  });
});

test("a mock script that is accepted can be matched against a prompt", () => {
  const { write } = scratch();
  const script = damagedText('[{"match": "(?i)^Review (a|b)+\\\\.$", "reply": "@say ok"}, {"match": "", "reply": ""}]');
  return fuzz(fc.oneof(script, damagedJson([{ match: "a", reply: "b" }])), 150, async (text) => {
    for (const { pattern, reply } of await readCues(write("script", text)))
      expect([pattern.matcher("Review a.").find(), reply]).toEqual([expect.any(Boolean), expect.any(String)]);
  });
});

// A pattern that backtracks would take minutes over these, and so fail by the test's timeout.
const LONG = 900_000;

test("a .gitignore with a very long line is read", () => {
  const { root, write } = scratch();
  const [spaces, brackets] = [`a${" ".repeat(LONG)}b`, "[".repeat(LONG)];
  const file = write("a/.gitignore", `${spaces}\nc${brackets}\n`);
  expect(flattenRules(root, ["a/.gitignore"])).toBe(`/a/**/${spaces}\r\n/a/**/c${brackets}\r\n`);
  expect([spaces, "d"].map(roughMatcherOf(Buffer.from(file)))).toEqual([true, false]);
});
