import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readDuration } from "../../src/contract/duration.js";
import { timeSchema } from "../../src/contract/envelope.js";
import { ERRORS } from "../../src/contract/errors.js";
import { newPath } from "../../src/contract/path.js";
import { compilePattern } from "../../src/contract/pattern.js";
import { parseArguments } from "../../src/frontends/cli/arguments.js";
import { route } from "../../src/frontends/cli/route.js";
import { parseJson } from "../../src/os/json/json.js";
import { isoTime } from "../../src/os/time.js";
import { nextTime, readSchedule } from "../../src/services/runs/schedule.js";
import { loadAllVerbs, loadVerb } from "../../src/verbs/catalog/index.js";
import { moment } from "../../src/verbs/shared/moment.js";
import { parseInput } from "../../src/verbs/shared/parameters.js";
import { scale, seed } from "../support/seeds.js";
import { createWorld, readOutcome } from "../support/world.js";
import { anyValue, damagedText, fuzz, jsonOf, unlessRefused, word } from "./damage.js";

const { verbs } = JSON.parse(readFileSync("contract/commands.json", "utf8"));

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

test("any argv is parsed or refused", () => {
  const words = verbs.flatMap(({ name, flags }) => [...name.split(" "), ...flags]);
  const argv = fc.tuple(
    fc.oneof(fc.constant([]), ...verbs.map(commandLine)),
    fc.array(fc.oneof(word, fc.constantFrom(...words, "help")), { maxLength: 4 }),
  );
  return fuzz(argv, 1000, async (parts) => {
    const destination = route(parts.flat());
    if (destination.to === "verb") parseArguments(await loadVerb(destination.name), destination.args);
  });
});

test("any path, pattern or duration is parsed or refused", () =>
  fuzz(fc.array(word, { maxLength: 4 }), 1000, async (words) => {
    for (const text of [words.join(""), words.join("/")]) {
      await unlessRefused(() => expect(newPath(text)).toMatch(/^[a-z0-9_][a-z0-9_/-]*$/));
      await unlessRefused(() => compilePattern(text).matches("a/b"));
      expect(readDuration(text)).toSatisfy((read) => Number.isSafeInteger(read) || "problem" in read);
    }
  }));

test("any input of the SDK, the MCP server or the channel is parsed or refused", async () => {
  const inputs = (await loadAllVerbs()).map((verb) => {
    const keys = fc.constantFrom(...Object.keys(verb.input), "__proto__");
    const value = fc.oneof(anyValue, word, fc.array(anyValue, { maxLength: 2 }));
    return fc.oneof(anyValue, fc.dictionary(keys, value, { maxKeys: 3 })).map((input) => [verb.name, jsonOf(input)]);
  });
  await fuzz(fc.oneof(...inputs), 500, async ([name, json]) => {
    const verb = await loadVerb(name);
    expect(Object.keys(verb.input)).toEqual(expect.arrayContaining(Object.keys(parseInput(verb, parseJson(json)))));
  });
});

const NOW = Date.parse("2031-01-01T00:00Z");
const zone = fc.oneof(fc.constant("UTC"), damagedText("Europe/Berlin", "Australia/Lord_Howe"));

test("a cron expression that is accepted has a next time, and then a later one or none", () => {
  const cron = damagedText("*/5 9-17 * * mon-fri", "0 0 29 2 *", "@daily", "0 0 3 L * *", "0 12 * jan,jul 5#2");
  return fuzz(fc.record({ cron, tz: zone }), 150, (given) => {
    const schedule = readSchedule(given, NOW);
    const first = nextTime(schedule, NOW);
    expect(first).toBeGreaterThan(NOW);
    expect(nextTime(schedule, first) ?? Number.POSITIVE_INFINITY).toBeGreaterThan(first);
  });
});

test("a time that is accepted can be printed", () => {
  const time = damagedText("2031-05-01T09:00", "2031-05-01 09:00:30.5+02:00", "2031-05-01", "90m", "1d12h", "99999d");
  return fuzz(fc.tuple(time, zone), 200, ([onceAt, tz]) => {
    timeSchema.parse(isoTime(moment.safeParse(onceAt).data ?? 0));
    timeSchema.parse(isoTime(readSchedule({ onceAt, tz }, NOW).once_at));
  });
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
