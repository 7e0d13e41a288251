import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/contract/limits.js";
import { parseItems } from "../../src/teams/items.js";
import { decide } from "../../src/teams/skeptics.js";
import { fillTemplate } from "../../src/teams/template.js";

const SEEDED = { seed: 1, numRuns: 300 };
const parse = (text: string) => parseItems(text, "the list", (warning) => expect.fail(warning));

test.each([
  ["a\nb", ["a", "b"]],
  ["\r\n  a \r\n\r\n\tb\r\n", ["a", "b"]],
  ["a\rb\r", ["a", "b"]],
  ["[bug] Login fails\n[1] A note\n#123\n42", ["[bug] Login fails", "[1] A note", "#123", "42"]],
  ["[slug]/page.tsx\n{a,b}.ts", ["[slug]/page.tsx", "{a,b}.ts"]],
  ["[[...slug]]/page.tsx\n[[A note]]", ["[[...slug]]/page.tsx", "[[A note]]"]],
  ["[[1], [2],]", [[1], [2]]],
  ['\n["a", 1, null, {"b": [2]}]\n', ["a", 1, null, { b: [2] }]],
  ['// to do\n/* soon */ [\n  "a", // first\n  "b",\n]', ["a", "b"]],
  ['{"n": 1}\r\n\r\n{ "n": 2 }\r\n', [{ n: 1 }, { n: 2 }]],
  ['# exported\n{"n": 1}\n// next\n{"n": 2}', [{ n: 1 }, { n: 2 }]],
  ['```json\r\n["a", "b"]\r\n```\r\n', ["a", "b"]],
  ["\n```\na\nb\n```", ["a", "b"]],
  ["[ ]", []],
])("the list %j is read", (text, items) => expect(parse(text)).toEqual(items));

test.each([
  ['["a", "b"', /line 1, column 10/],
  ["['a', 'b']", /line 1, column 2/],
  ["[“a”]", /line 1, column 2/],
  ["[1, 2", /line 1, column 6/],
  ['["a"]\n["b"]', /line 2, column 1/],
  ['{\n  "items": ["a"]\n}', /line 1 is not a whole JSON object/],
  ['{"n": 1}\n{"n": 2', /line 2 is not a whole JSON object/],
  ['Here you are:\n```json\n["a"]\n```', /code block and other text/],
  ['```json\n["a" "b"]\n```', /line 2, column 6/],
  ["a\0b\0", /NUL/],
])("the list %j is refused rather than taken for lines", (text, message) => expect(() => parse(text)).toThrow(message));

test("a line that looks like a comment is kept, with a warning", () => {
  const warnings: string[] = [];
  expect(parseItems("a\n# TODO b", "the list", (warning) => warnings.push(warning))).toEqual(["a", "# TODO b"]);
  expect(warnings).toEqual([expect.stringMatching(/^Line 2 /)]);
});

test("any JSON array is read as itself, however it is laid out", () => {
  const property = fc.property(fc.array(fc.jsonValue()), fc.nat(2), (items, indent) => {
    const text = JSON.stringify(items, null, indent);
    expect(parse(text)).toEqual(JSON.parse(text));
  });
  fc.assert(property, SEEDED);
});

test("an item goes into the prompt as it is, and other braces are left alone", () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom("{item}", "{index}", "{item.a}", "$&", "$1", "{", "}"));
  const property = fc.property(fc.array(piece), (pieces) => {
    const item = pieces.join("");
    expect(fillTemplate('{"a": {item}} {items} {index}', [item])).toEqual([`{"a": ${item}} {items} 0`]);
  });
  fc.assert(property, SEEDED);
});

test("fields are an item's own, and what is not a string goes in as JSON", () => {
  const item = { tags: ["x", "y"], "full name": "Zoë", größe: null };
  expect(fillTemplate("{item.tags.1} {item.full name} {item.größe} {item.tags}", [item])).toEqual([
    'y Zoë null ["x","y"]',
  ]);
  expect(() => fillTemplate("{item.constructor}", [item])).toThrow("Item 0 has nothing for {item.constructor}");
  expect(() => fillTemplate("{item.length}", ["text"])).toThrow("has nothing for");
  expect(() => fillTemplate("{item}", parse('[{"id": 12345678901234567890}]'))).toThrow("too large to keep exact");
  expect(() => fillTemplate("{item}", ["a", " "])).toThrow("Item 1 makes an empty prompt");
});

test("too many items, and prompts too large, are refused before they are built", () => {
  const megabyte = "x".repeat(2 ** 20);
  expect(() => fillTemplate("{item}", Array(LIMITS.items + 1).fill("a"))).toThrow("the most is 10000");
  expect(() => fillTemplate("{item}".repeat(100_000), [megabyte])).toThrow("The prompt of item 0 is over");
  expect(() => fillTemplate(`${megabyte}{item}`, Array(LIMITS.items).fill("a"))).toThrow("The prompts come to over");
});

test.each([
  [3, 0, 3, "upheld"],
  [2, 0, 3, "upheld"],
  [2, 1, 3, "inconclusive"],
  [1, 2, 3, "refuted"],
  [1, 0, 2, "inconclusive"],
  [0, 2, 4, "inconclusive"],
  [0, 0, 3, "inconclusive"],
])("%i upholding and %i refuting, of %i asked, is %s", (upheld, refuted, asked, verdict) => {
  expect(decide({ upheld, refuted, inconclusive: 0 }, asked)).toBe(verdict);
});
