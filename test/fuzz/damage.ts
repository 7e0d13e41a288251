import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { OrcrError } from "../../src/contract/errors.js";
import { runs } from "../support/seeds.js";
import { scratchFolder } from "../support/stage.js";

// Random bytes seldom get past a parser's first check, so most cases here are valid samples with a little damage.

const AWKWARD = [
  ...["", " ", "-", "--", "=", "/", "//", "..", "../../x", "/**", "*", "**/**", "{rand}", "{item}", "main", "a", "a/b"],
  ...["0", "-1", "1", "1e400", "999999999999999999999", "1.5", "NaN", "1ms", "99999d", "null", "{}", "[]", "{"],
  ...["__proto__", "constructor", "toString", "A=b", "'", '"', "\\", "$(touch x)", "%s", "\n", "\x1b[2J", "é😀"],
  ...["12345678", '{"$ref":"#"}', '{"__proto__":{"a":1}}', "/dev/null", ".", "x".repeat(300)],
];

/** It has no NUL, so it can be an argument. */
export const word = fc.oneof(
  { arbitrary: fc.constantFrom(...AWKWARD), weight: 5 },
  { arbitrary: fc.string({ unit: "binary", maxLength: 12 }).map((text) => text.replaceAll("\0", "")), weight: 1 },
);

const piece = fc.oneof(word, fc.constantFrom(..."\0\r\t,;|:#&![](`$\ufeff\u00a0\u2028\ud800"));
const place = fc.noBias(fc.nat(1e6));

/** A sample with text put in, cut out or repeated, or random bytes. */
export function damagedText(...samples: string[]) {
  const edit = fc.tuple(place, fc.nat(12), fc.oneof(piece, fc.constantFrom(0, 0, 2, 2, 40, 2000)));
  const damaged = fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((text, [where, length, change]) => {
      const at = where % (text.length + 1);
      if (typeof change === "string") return text.slice(0, at) + change + text.slice(at + (length % 3));
      return text.slice(0, at) + text.slice(at, at + length).repeat(change) + text.slice(at + length);
    }, sample),
  );
  const bytes = fc.uint8Array({ size: "medium" }).map((random) => Buffer.from(random).toString());
  return fc.oneof({ arbitrary: damaged, weight: 9 }, { arbitrary: bytes, weight: 1 });
}

/** What `JSON.stringify` can't write, by the string that stands for it. */
const UNWRITABLE = { "<deep>": `${"[".repeat(10_000)}${"]".repeat(10_000)}`, "<infinite>": "1e999" };

export function jsonOf(value: unknown) {
  return (JSON.stringify(value) ?? "").replace(/"(<deep>|<infinite>)"/g, (_, name) => UNWRITABLE[name]);
}

export const jsonLines = (records: unknown[]) => records.map((record) => `${jsonOf(record)}\n`).join("");

export const anyValue = fc.oneof(
  piece,
  fc.constantFrom(undefined, null, true, 1, [], {}, [null], { toString: 1 }, "<deep>"),
  fc.jsonValue({ maxDepth: 2 }),
);
const awkwardNumber = fc.constantFrom(0, -1, 1.5, 2e12, 2 ** 53, 1e300, -1e300, "<infinite>");

/**
 * A sample with some of its parts replaced or renamed, to be written by `jsonOf`. Most parts keep their type, or take the
 * value of another part, so that they get past the schema and into the code behind it.
 */
export function damagedValue<Sample>(sample: fc.Arbitrary<Sample>, most = 3): fc.Arbitrary<Sample> {
  const how = fc.noBias(fc.constantFrom("like", "like", "copy", "any", "rename"));
  const change = fc.record({ at: place, from: place, how, text: piece, number: awkwardNumber, any: anyValue });
  return fc.tuple(sample, fc.array(change, { maxLength: most })).map(([given, changes]) => {
    const root = JSON.parse(JSON.stringify(given));
    for (const { at, from, how, text, number, any } of changes) {
      const parts = partsOf(root);
      if (parts.length === 0) break;
      const [[holder, key], [source, sourceKey]] = [parts[at % parts.length], parts[from % parts.length]];
      const like = { string: text, number, boolean: !holder[key] }[typeof holder[key]];
      const value = structuredClone({ like, copy: source[sourceKey], any, rename: holder[key] }[how]);
      const isRenamed = how === "rename" && !Array.isArray(holder);
      if (isRenamed) delete holder[key];
      // An assignment to __proto__ would make no key.
      Object.defineProperty(holder, isRenamed ? text : key, { value, enumerable: true, configurable: true });
    }
    return root;
  });
}

function partsOf(value: unknown) {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return entries.flatMap(([key, part]) => [[value, key], ...partsOf(part)]);
}

/** A file of JSON, damaged in its values or in its text. */
export function damagedJson(...samples: unknown[]) {
  return fc.oneof(
    { arbitrary: damagedValue(fc.constantFrom(...samples)).map(jsonOf), weight: 3 },
    { arbitrary: damagedText(...samples.map((sample) => JSON.stringify(sample, null, 1))), weight: 1 },
  );
}

/** The work's result, or undefined if it refuses with an error of orcr's own that has a hint. */
export async function unlessRefused<Result>(work: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await work();
  } catch (thrown) {
    if (!(thrown instanceof OrcrError)) throw thrown;
    expect(thrown.failure, thrown.message).toMatchObject({ hint: expect.any(String) });
    expect(thrown.failure.code).not.toBe("internal");
  }
}

/** Each case must pass `work`, or be refused cleanly. Some must pass, or the cases have tested only the first check. */
export async function fuzz<Case>(cases: fc.Arbitrary<Case>, usual: number, work: (one: Case) => unknown) {
  let passed = 0;
  const property = fc.asyncProperty(cases, (one) =>
    unlessRefused(async () => {
      await work(one);
      passed++;
    }),
  );
  await fc.assert(property, { ...runs(usual), includeErrorInReport: true });
  expect(passed).toBeGreaterThan(0);
}

/** A folder that lasts as long as the test. */
export function scratch() {
  const root = scratchFolder();
  onTestFinished(() => rmSync(root, { recursive: true }));
  function write(name: string, content: string | Buffer) {
    const file = join(root, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }
  return { root, write };
}
