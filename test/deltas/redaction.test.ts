import fc from "fast-check";
import { expect, test } from "vitest";
import { Redactor, StreamRedactor } from "../../src/os/secrets/redactor.js";
import { fingerprintOf } from "../../src/os/secrets/secrets.js";
import { runs } from "../support/seeds.js";

const SECRETS = ["abab-1234", "1234-abab", "x😀y-5678"].map((value, at) => ({ name: `S${at}`, value }));
const LONE_SURROGATE = /\p{Surrogate}/u;

test("however a text is cut, its pieces join to the whole text redacted, and none splits a character", () => {
  const words = fc.array(fc.constantFrom(...SECRETS.map(({ value }) => value), "ab", "-abab", "1234", "😀", "x", " "));
  const property = fc.property(words, fc.infiniteStream(fc.nat(6)), fc.nat(3), (parts, sizes, known) => {
    const text = parts.join("");
    const stream = new StreamRedactor(new Redactor(SECRETS.slice(0, known), SECRETS.slice(known).map(fingerprintOf)));
    const shown: string[] = [];
    for (let at = 0; at < text.length; ) {
      const end = at + 1 + sizes.next().value;
      shown.push(stream.push(text.slice(at, end)));
      at = end;
    }
    shown.push(stream.push("", { last: true }));
    expect(shown.join("")).toBe(new Redactor(SECRETS).text(text));
    expect(shown.filter((piece) => LONE_SURROGATE.test(piece))).toEqual([]);
  });
  fc.assert(property, runs(500));
});

test("only what may be the start of a secret is held back, until it is clear", () => {
  const stream = new StreamRedactor(new Redactor(SECRETS.slice(0, 1)));
  const shown = ["one ", "two aba", "cus aba", "b-1234"].map((piece) => stream.push(piece));
  expect(shown).toEqual(["one ", "two ", "abacus ", "[S0]"]);
});
