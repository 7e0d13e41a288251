import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { piecesOf } from "../../src/contract/clip.js";
import { LIMITS } from "../../src/contract/limits.js";
import { copyExact, exactLine, LongNumber, stringifyExact } from "../../src/os/json/exact.js";
import { LineSplitter } from "../../src/os/lines.js";
import { Tail } from "../../src/os/streams/tail.js";
import { scratchFolder } from "../support/stage.js";

const LONG = 'a "😀"\n\\\ud800$1é'.repeat(30_000);
const DIGITS = "9".repeat(70_000);
const VALUE = { text: LONG, none: undefined, list: [`x${LONG}`, "short", new LongNumber(DIGITS)] };

test("a text is never cut within a character", () => {
  expect([...piecesOf("a😀😀b\ud800", 2)]).toEqual(["a😀", "😀", "b\ud800"]);
});

test.each([undefined, 2])(
  "JSON in pieces is the same as whole, and no piece holds a long text (indent %s)",
  (indent) => {
    const pieces = [...exactLine(VALUE, indent)];
    expect(pieces.join("") === `${stringifyExact(VALUE, indent)}\n`).toBe(true);
    expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(LONG.length / 2);
  },
);

test("a copy has the long texts and numbers, and leaves out what JSON would", () => {
  expect(copyExact(VALUE, BigInt)).toStrictEqual({ text: LONG, list: [`x${LONG}`, "short", BigInt(DIGITS)] });
});

test("a line may be as long as the limit, and no longer", () => {
  const splitter = new LineSplitter();
  expect([...splitter.split(Buffer.alloc(LIMITS.line_bytes, "a"))]).toEqual([]);
  expect(() => [...splitter.split(Buffer.from("a\n"))]).toThrow(`a line is over ${LIMITS.line_bytes} bytes`);
});

test("a file's lines are whole wherever its chunks end, and an unfinished one waits", () => {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const tail = new Tail(join(folder, "log"));
  const lines = ["a".repeat(2 ** 20 - 1), "b".repeat(2 ** 20), "", "é".repeat(2 ** 20 + 3), "c"];
  appendFileSync(tail.path, `${lines.join("\n")}\nun`);
  expect([...tail.lines()].map((line, at) => String(line) === lines[at])).toEqual(lines.map(() => true));
  appendFileSync(tail.path, "finished\n");
  expect([...tail.lines()].map(String)).toEqual(["unfinished"]);
  expect(tail.offset).toBe(tail.size());
});
