import { expect, test } from "vitest";
import { tokenCountsSchema } from "../../src/providers/acp/adapter.js";

test("an optional count that is missing or null is 0, and one that is no number is refused", () => {
  const counts = { inputTokens: 5, outputTokens: 2, cachedReadTokens: 1 };
  expect(tokenCountsSchema.parse({ ...counts, cachedWriteTokens: null })).toEqual({
    ...counts,
    cachedWriteTokens: 0,
    thoughtTokens: 0,
  });
  expect(tokenCountsSchema.safeParse({ ...counts, thoughtTokens: "many" }).success).toBe(false);
});
