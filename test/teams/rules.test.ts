import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/contract/limits.js";
import { decide } from "../../src/services/teams/skeptics.js";
import { fillTemplate } from "../../src/services/teams/template.js";
import { runs } from "../support/seeds.js";

const SEEDED = runs(300);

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
  expect(() => fillTemplate("{item}", [{ id: 2 ** 64 }])).toThrow("too large to keep exact");
  expect(() => fillTemplate("{item}", ["a", " "])).toThrow("Item 1 makes an empty prompt");
});

test("a field is found in another case or spelling, or under a name that has any characters", () => {
  const item = { "File Name": "a.ts", "Price ($)": "5", "user.name": "Zoë", id: 1, ID: 2 };
  expect(fillTemplate("{item.file_name} {item.Price ($)} {item.user.name} {item.ID} {item.run()}", [item])).toEqual([
    "a.ts 5 Zoë 2 {item.run()}",
  ]);
  expect(() => fillTemplate("{item.Id}", [item])).toThrow("has nothing for");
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

test("an item that nests too deeply to be written out is refused", () => {
  const item = JSON.parse("[".repeat(10_000) + "]".repeat(10_000));
  expect(() => fillTemplate("{item}", ["a", item])).toThrow("Item 1 nests over 200 levels deep.");
});
