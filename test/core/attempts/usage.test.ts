import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { logged, working } from "../support/examples.js";

const priced = (prices: object) => new Core({ providers: { mock: { prices } } });
const MILLIONS = { input_tokens: 3e6, cached_input_tokens: 2e6, output_tokens: 1e6 };

test("a session's running totals replace each other, and those of a turn's attempts add up", () => {
  const core = new Core();
  const a = working(core, { options: { retries: 1 } });
  a.use({ output_tokens: 10, cost_usd: 0.25 }).use({ output_tokens: 30, cost_usd: 0.5 }, 2).reject().exit();
  core.working(a).use({ output_tokens: 5, cost_usd: 1 });
  const usage = { input_tokens: null, cached_input_tokens: null, output_tokens: 35, cost_usd: 1.5 };
  expect(core.turn(a)).toMatchObject({ usage, requests: 3 });
  expect(logged(core, a, "usage").at(-1)).toEqual(usage);
});

test.each([
  ["config's prices", { "*": { input: 2, cached_input: 0.5, output: 10 } }, MILLIONS, 13],
  ["the input price for cached tokens that have none", { "*": { input: 2, output: 10 } }, MILLIONS, 16],
  [
    "its model's price before the general one",
    { "*": { input: 2, output: 10 }, m: { input: 1, output: 1 } },
    MILLIONS,
    4,
  ],
  ["the provider's own figure before config's", { "*": { input: 2, output: 10 } }, { ...MILLIONS, cost_usd: 7 }, 7],
  ["nothing if there is no price", {}, MILLIONS, null],
  ["nothing if the tokens are unknown", { "*": { input: 2, output: 10 } }, { input_tokens: 5 }, null],
])("a turn's cost goes by %s", (_, prices, usage, cost) => {
  const core = priced(prices);
  expect(core.turn(working(core).use(usage)).usage.cost_usd).toBe(cost);
});
