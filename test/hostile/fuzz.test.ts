import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkConfig } from "../../src/config/parse.js";
import { readDuration } from "../../src/contract/duration.js";
import { ERRORS, OrcrError } from "../../src/contract/errors.js";
import { newPath } from "../../src/contract/path.js";
import { compilePattern } from "../../src/contract/pattern.js";
import { parseArguments } from "../../src/frontends/cli/arguments.js";
import { route } from "../../src/frontends/cli/route.js";
import { parseJsonc } from "../../src/os/jsonc.js";
import { parseOutput } from "../../src/processes/runner/parse-output.js";
import { compileOutputSchema } from "../../src/services/output-schema/compile.js";
import { loadVerb } from "../../src/verbs/catalog/index.js";
import { createWorld, readOutcome } from "../support/world.js";

// A longer run: SEED=7 SCALE=20 npx vitest run test/hostile/fuzz.test.ts
const seed = Number(process.env.SEED ?? 1);
const scale = Number(process.env.SCALE ?? 1);

const { verbs } = JSON.parse(readFileSync("contract/commands.json", "utf8"));

const AWKWARD = [
  ...["", " ", "-", "--", "=", "/", "//", "..", "../../x", "/**", "*", "**/**", "{rand}", "{item}", "main", "a", "a/b"],
  ...["0", "-1", "1", "1e400", "999999999999999999999", "1.5", "NaN", "1ms", "99999d", "null", "{}", "[]", "{"],
  ...[
    "__proto__",
    "constructor",
    "toString",
    "A=b",
    "'",
    '"',
    "\\",
    "$(touch x)",
    "%s",
    "\n",
    "\x1b[2J",
    "é😀",
    "12345678",
  ],
  ...['{"$ref":"#"}', '{"__proto__":{"a":1}}', "/dev/null", ".", "x".repeat(300)],
];
const word = fc.oneof(
  { arbitrary: fc.constantFrom(...AWKWARD), weight: 5 },
  { arbitrary: fc.string({ unit: "binary", maxLength: 12 }).map((text) => text.replaceAll("\0", "")), weight: 1 },
);

/** Mostly of the right shape, so that it gets past the parser and into the verb. */
function commandLine({ name, reference: { parameters } }) {
  const value = ({ choices, type }) =>
    fc.oneof(
      word,
      fc.constantFrom(...(choices ?? { number: ["1", "2"], duration: ["1ms", "2s"] }[type] ?? ["a", "b"])),
    );
  const given = (one) =>
    one.type === "boolean" ? fc.constant([one.name]) : value(one).map((text) => [one.name, text]);
  const flags = parameters.filter((one) => one.name.startsWith("-") && one.name !== "--prompt");
  const positionals = parameters.filter((one) => !flags.includes(one)).map(value);
  return fc
    .tuple(fc.array(fc.oneof(...flags.map(given)), { maxLength: 3 }), ...positionals)
    .map(([pairs, ...words]) => [...name.split(" "), ...pairs.flat(), ...words]);
}

async function refusesCleanly(work: () => unknown) {
  try {
    await work();
  } catch (thrown) {
    if (!(thrown instanceof OrcrError)) throw thrown;
  }
}

const check = <Value>(arbitrary: fc.Arbitrary<Value>, work: (value: Value) => unknown, runs = 1000) =>
  fc.assert(
    fc.asyncProperty(arbitrary, (value) => refusesCleanly(() => work(value))),
    { seed, numRuns: runs * scale },
  );

function jsonWithKeys(keys: string[]) {
  return fc.letrec((tie) => ({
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
  })).object as fc.Arbitrary<Record<string, unknown>>;
}

test("any argv is parsed or refused", () => {
  const words = verbs.flatMap(({ name, flags }) => [...name.split(" "), ...flags]);
  const argv = fc.tuple(
    fc.oneof(fc.constant([]), ...verbs.map(commandLine)),
    fc.array(fc.oneof(word, fc.constantFrom(...words, "help")), { maxLength: 4 }),
  );
  return check(argv, async (parts) => {
    const destination = route(parts.flat());
    if (destination.to === "verb") parseArguments(await loadVerb(destination.name), destination.args);
  });
});

test("any path, pattern or duration is parsed or refused", () =>
  check(fc.array(word, { maxLength: 4 }), async (words) => {
    for (const text of [words.join(""), words.join("/")]) {
      await refusesCleanly(() => expect(newPath(text)).toMatch(/^[a-z0-9_][a-z0-9_/-]*$/));
      await refusesCleanly(() => compilePattern(text).matches("a/b"));
      expect(readDuration(text)).toSatisfy((read) => Number.isSafeInteger(read) || "problem" in read);
    }
  }));

test("any config is parsed or refused", () => {
  const keys = [
    "max_live",
    "host",
    "park_after",
    "herdr",
    "session",
    "providers",
    "profiles",
    "claude",
    "command",
    "acp",
    "prices",
    "timeout",
  ];
  return check(fc.tuple(jsonWithKeys(keys), fc.nat(80), word, fc.boolean()), ([config, at, junk, damaged]) => {
    const text = JSON.stringify(config);
    const value = parseJsonc(damaged ? text.slice(0, at) + junk + text.slice(at + 1) : text, { name: "config" });
    checkConfig(value, "config", at % 2 ? "user" : "project");
  });
});

test("a schema that is accepted can judge any answer", () => {
  const keys = ["type", "properties", "items", "$ref", "$id", "enum", "pattern", "required", "anyOf", "format", "a"];
  return check(
    fc.tuple(jsonWithKeys(keys), fc.oneof(word, fc.json())),
    async ([schema, answer]) => {
      await compileOutputSchema(schema);
      await parseOutput(answer, schema);
    },
    150,
  );
});

test("through the CLI, any argv gets one envelope, never `internal`, and writes only in ORCR_HOME", {
  timeout: 300_000 * scale,
}, async () => {
  const world = await createWorld({ newHome: true });
  await world.ok("agent ask --name a --gc never hello");
  // Left out: what prints no envelope, waits for ever, or is meant to run a command or write elsewhere.
  const plain = verbs.filter(
    ({ name, kind }) => kind !== null && !/^(top|skill install|workflow run|loop create)/.test(name),
  );
  const argvs = fc.sample(fc.oneof(...plain.map(commandLine)), { seed, numRuns: 60 * scale });
  const outside = () =>
    readdirSync(world.home, { recursive: true }).filter((path) => !String(path).startsWith(".orcr"));
  const before = outside();
  for (const argv of argvs.filter(
    (words) => !/--(follow|check|project|install|uninstall)|99999d/.test(words.join(" ")),
  )) {
    const exit = await world.start("", ...argv, { input: "" }).done;
    if (/--format[ =](text|markdown)/.test(argv.join(" ")) && !argv.includes("--json")) {
      expect(exit.code, `${JSON.stringify(argv)} ${exit.stderr}`).not.toBe(ERRORS.internal.exit);
      continue;
    }
    const { error, lines } = readOutcome(exit);
    expect(error?.code, `${JSON.stringify(argv)} ${JSON.stringify(error)}`).not.toBe("internal");
    if (!argv.includes("--stream")) expect(lines).toEqual([]);
  }
  expect(outside()).toEqual(before);
});
