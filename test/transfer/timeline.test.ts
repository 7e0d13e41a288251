import { expect, test } from "vitest";
import { inTimeOrder } from "../../src/services/changes/timeline.js";

const version = (oid: string) => ({ mode: "100644" as const, oid });

/** Each edit is its start, its end, and the versions before and after. */
test.each([
  ["one after another", ["34bc", "12ab"], ["ab", "bc"]],
  ["within another's turn", ["23bc", "14ad"], ["ad"]],
  ["partly at once", ["13ac", "24bd"], ["ad"]],
  ["while another lay blocked", ["19ab", "23bc"], ["ab", "bc"]],
])("edits to a file that were made %s", (_, given, expected) => {
  const edits = given.map(([from, to, before, after]) => ({
    path: "f",
    from: Number(from),
    to: Number(to),
    before: version(before),
    after: version(after),
  }));
  expect(inTimeOrder(edits).map(({ before, after }) => before.oid + after.oid)).toEqual(expected);
});
