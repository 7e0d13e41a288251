import fc from "fast-check";
import { expect, test } from "vitest";
import { directoryOf } from "../../src/contract/path.js";
import { age, dollars, roughly } from "../../src/contract/styled-text.js";
import { Outline } from "../../src/frontends/top/state/outline.js";
import type { Entry } from "../../src/services/tree/entries.js";
import { arrange, type Row } from "../../src/services/tree/rows.js";
import { runs } from "../support/seeds.js";

const SEEDED = runs(200);
const path = fc.array(fc.constantFrom("a", "a-b", "a_b", "a1", "a01", "a10", "b"), { minLength: 1, maxLength: 4 });
const entries = fc
  .array(fc.record({ path: path.map((segments) => segments.join("/")), live: fc.boolean() }), { maxLength: 30 })
  .map((all) => all.map((one, at) => ({ ...one, kind: "agent", id: `${at}`, createdAt: at }) as Entry));

test("every entry has one row, which is listed within its folder", () => {
  const listed = (row: Row): Row[] => [row, ...row.below.flatMap(listed)];
  const holds = (all: Entry[]) => {
    const rows = arrange(all);
    expect(rows.flatMap(({ entry }) => entry?.id ?? []).sort()).toEqual(all.map(({ id }) => id).sort());
    for (const row of rows) expect(row.above?.path ?? "").toBe(directoryOf(row.path));
    const keys = (some: Row[]) => some.map(({ key }) => key);
    expect(keys(rows)).toEqual(keys(rows.filter(({ above }) => !above).flatMap(listed)));
    expect(new Set(keys(rows)).size).toBe(rows.length);
  };
  fc.assert(fc.property(entries, holds), SEEDED);
});

test("whatever is done to the outline, the selection is on its page", () => {
  const step = fc.oneof(
    entries.map((all) => (outline: Outline) => outline.update(all)),
    fc.integer({ min: -20, max: 20 }).map((by) => (outline: Outline) => outline.move(by)),
    fc.boolean().map((folded) => (outline: Outline) => outline.fold(outline.rows, folded)),
    fc.constantFrom("", "a1", "b a", "none").map((filter) => (outline: Outline) => outline.setFilter(filter)),
  );
  const holds = (steps: ((outline: Outline) => void)[], height: number) => {
    const outline = new Outline();
    for (const take of steps) {
      take(outline);
      const page = outline.page(height);
      expect(page).toHaveLength(Math.min(height, outline.visible.length));
      expect(page.includes(outline.selected as Row)).toBe(outline.rows.length > 0);
    }
  };
  fc.assert(fc.property(fc.array(step), fc.integer({ min: 1, max: 10 }), holds), SEEDED);
});

test("an age or a count is never rounded up, and a cost never to nothing", () => {
  expect([-5, 59_999, 60_000, 3_599_999, 86_400_000].map(age)).toEqual(["0s", "59s", "1m", "59m", "1d"]);
  expect([999, 1000, 999_999, 2_900_000].map(roughly)).toEqual(["999", "1k", "999k", "2M"]);
  expect([null, 0, 0.004, 12.345, 1234.5].map(dollars)).toEqual(["-", "$0.00", "<$0.01", "$12.35", "$1235"]);
});
