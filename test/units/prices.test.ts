import { expect, test } from "vitest";
import { requestUsage } from "../../src/providers/claude/protocol/content.js";
import { atListPrice, listPrice, sumByModel } from "../../src/providers/shared/prices.js";

const NONE = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };

test.for([
  ["fresh, cached and written input", "gpt-6-sol", { input: 1e5, cacheRead: 5e4, cacheWrite: 2e4, output: 1e4 }, 0.22],
  ["the longest request of the first tier", "gpt-5.5", { input: 272_000 }, 1.36],
  ["all of a longer one at the next", "gpt-5.5", { input: 272_001, cacheRead: 1, output: 1000 }, 2.765001],
  ["cached input as any other, if it has no rate", "gpt-5.5-pro", { input: 1e5, cacheRead: 5e4, cacheWrite: 1e4 }, 3],
] as const)("the list prices %s", ([, model, tokens, usd]) => {
  expect(atListPrice("openai", model, { ...NONE, ...tokens }).cost_usd).toBeCloseTo(usd, 9);
});

test.for(["gpt-5.5-local", "GPT-5.5", "openai/gpt-5.5", "gpt-5.", "claude-sonnet-4-6", "constructor", "", null])(
  "OpenAI's %j has no price",
  (model) => expect(listPrice("openai", model)).toBeNull(),
);

test("Claude's cache costs more for an hour, and its fast mode has no list price", () => {
  const tokens = { cache_creation_input_tokens: 3e4, cache_creation: { ephemeral_1h_input_tokens: 1e4 } };
  expect(requestUsage("claude-sonnet-4-6[1m]", tokens)).toMatchObject({ model: "claude-sonnet-4-6", cost_usd: 0.135 });
  expect(requestUsage("claude-sonnet-4-6", { ...tokens, speed: "fast" }).cost_usd).toBeNull();
});

test("one request with no price leaves its model's cost unknown, and no other's", () => {
  const [a, b] = ["gpt-5.5", "gpt-5.2"].map((model) => atListPrice("openai", model, { ...NONE, output: 1e6 }));
  expect(sumByModel([a, b, { ...a, cost_usd: null }, b])).toMatchObject([
    { model: "gpt-5.5", output_tokens: 2e6, cost_usd: null },
    { model: "gpt-5.2", output_tokens: 2e6, cost_usd: 28 },
  ]);
});
