import fc from "fast-check";
import { expect, test } from "vitest";
import { clip } from "../../src/contract/clip.js";
import { readDuration } from "../../src/contract/duration.js";
import { absolutePath } from "../../src/contract/path.js";
import { compilePattern } from "../../src/contract/pattern.js";
import { LineSplitter } from "../../src/os/lines.js";
import { runs } from "../support/seeds.js";

fc.configureGlobal(runs(500));

const segment = fc.constantFrom("a", "b", "a-2", "_c");
const path = fc.array(segment, { minLength: 1, maxLength: 4 });

/** The rule as the contract states it. */
function matches([first, ...rest]: string[], segments: string[]): boolean {
  if (first === undefined) return segments.length === 0;
  if (first === "**") return [...segments, ""].some((_, skipped) => matches(rest, segments.slice(skipped)));
  return segments.length > 0 && (first === "*" || first === segments[0]) && matches(rest, segments.slice(1));
}

test("in a pattern * is one segment and ** any number, and every match passes its filter", () => {
  const pattern = fc.array(fc.oneof(segment, fc.constantFrom("*", "**")), { minLength: 1, maxLength: 4 });
  const property = fc.property(pattern, path, (parts, segments) => {
    const compiled = compilePattern(parts.join("/"));
    const expected = matches(parts, segments);
    expect(compiled.matches(segments.join("/"))).toBe(expected);
    if (!expected) return;
    expect(segments.join("/").startsWith(compiled.prefix)).toBe(true);
    expect([undefined, segments.at(-1)]).toContain(compiled.name);
    expect(segments.join("/")).toMatch(new RegExp(`^${compiled.glob.replaceAll("*", ".*")}$`));
  });
  fc.assert(property, runs(5000));
});

test("a path that orcr has made absolute means the same when it is given back", () => {
  fc.assert(
    fc.property(path, path, (own, given) => {
      const position = { scope: own.slice(0, -1).join("/"), known: [own.join("/")] };
      const absolute = absolutePath(given.join("/"), position);
      expect(absolutePath(absolute, position)).toBe(absolute);
      expect(absolutePath(`/${given.join("/")}`, position)).toBe(given.join("/"));
    }),
  );
});

test("a duration is the sum of its parts, and a small bare number is ambiguous", () => {
  const part = fc.nat(999);
  fc.assert(
    fc.property(part, part, part, part, (h, m, s, ms) => {
      expect(readDuration(`${h}h${m}m${s}s${ms}ms`)).toBe(((h * 60 + m) * 60 + s) * 1000 + ms);
      expect(readDuration(String(1000 + ms))).toBe(1000 + ms);
      expect(readDuration(String(ms))).toEqual(ms === 0 ? 0 : { problem: expect.stringContaining("ambiguous") });
    }),
  );
});

test("lines come out the same wherever their bytes are cut", () => {
  const line = fc.string({ unit: "binary" }).map((text) => text.replaceAll("\n", ""));
  fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 7 }), (lines, size) => {
      const bytes = Buffer.from(lines.map((text) => `${text}\n`).join(""));
      const splitter = new LineSplitter();
      const seen = [];
      for (let at = 0; at < bytes.length; at += size) seen.push(...splitter.split(bytes.subarray(at, at + size)));
      expect(seen.map(String)).toEqual(lines);
    }),
  );
});

test("clipped text is short enough, and never ends in half a character", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.integer({ min: 1, max: 9 }), (text, max) => {
      expect(clip(text, max).length).toBeLessThanOrEqual(max);
      expect(clip(text, max).isWellFormed()).toBe(true);
    }),
  );
});
