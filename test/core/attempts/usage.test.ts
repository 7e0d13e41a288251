import { expect, test } from "vitest";
import { UNKNOWN_USAGE } from "../../../src/contract/usage.js";
import { LEDGER_DAYS } from "../../../src/core/attempts/usage.js";
import { Core } from "../support/core.js";
import { HOUR, logged, standby, usageLimit, working } from "../support/examples.js";

const priced = (prices: object) => new Core({ providers: { mock: { prices } } });
const MILLIONS = { input_tokens: 3e6, cached_input_tokens: 2e6, output_tokens: 1e6 };

test("a session's running totals replace each other, and those of a turn's attempts add up", () => {
  const core = new Core();
  const a = working(core, { options: { retries: 1 } });
  a.use({ output_tokens: 10, cost_usd: 0.25 }).use({ output_tokens: 30, cost_usd: 0.5 }, 2).reject().exit();
  core.working(a).use({ output_tokens: 5, cost_usd: 1 });
  const usage = { input_tokens: null, cached_input_tokens: null, output_tokens: 35, cost_usd: 1.5, unpriced_turns: 0 };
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
  ["config's prices before the provider's figure", { "*": { input: 0, output: 0 } }, { ...MILLIONS, cost_usd: 7 }, 0],
  [
    "the provider's figure for a model that config lacks",
    { x: { input: 0, output: 0 } },
    { ...MILLIONS, cost_usd: 7 },
    7,
  ],
  ["nothing if there is no price", {}, MILLIONS, null],
  ["nothing if the tokens are unknown", { "*": { input: 2, output: 10 } }, { input_tokens: 5 }, null],
])("a turn's cost goes by %s", (_, prices, usage, cost) => {
  const core = priced(prices);
  expect(core.turn(working(core).use(usage)).usage.cost_usd).toBe(cost);
});

const ledgerOf = (core: Core) => core.store.db.all("SELECT * FROM ledger ORDER BY at, rowid");
const ofModel = (model: string, cost_usd: number | null) => ({ ...UNKNOWN_USAGE, ...MILLIONS, model, cost_usd });

test("a price for the alias that was asked for holds for that model, and not for a subagent's", () => {
  const core = priced({ alias: { input: 1, output: 1 } });
  const a = working(core, { settings: { model: "alias" } });
  a.report({ type: "usage", usage: [ofModel("m", null), ofModel("small", null)], requests: 2 });
  expect(ledgerOf(core)).toMatchObject([
    { model: "m", cost_usd: 4, unpriced_turns: 0 },
    { model: "small", cost_usd: null, unpriced_turns: 1 },
  ]);
  expect(core.turn(a).usage).toMatchObject({ output_tokens: 2e6, cost_usd: 4, unpriced_turns: 1 });
});

test("each provider of a turn has its own row, and one that was only refused costs nothing", () => {
  const core = new Core();
  const a = working(core, { provider: "claude", settings: { standbys: [standby("codex"), standby("cursor")] } });
  a.block(usageLimit()).exit();
  core.working(a).use({ cost_usd: 0.5 }).block(usageLimit()).exit();
  expect(core.turn(a).usage).toMatchObject({ cost_usd: 0.5, unpriced_turns: 0 });
  core.completeTurn(a);
  expect(core.turn(a).usage).toMatchObject({ cost_usd: 0.5, unpriced_turns: 1 });
  expect(ledgerOf(core)).toMatchObject([
    { provider: "claude", cost_usd: null, unpriced_turns: 0 },
    { provider: "codex", cost_usd: 0.5, unpriced_turns: 0 },
    { provider: "cursor", cost_usd: null, unpriced_turns: 1 },
  ]);
});

test("a turn's cost is not whole while a request that has been seen is unreported", () => {
  const core = new Core();
  const a = working(core);
  const unpriced = () => core.turn(a).usage.unpriced_turns;
  expect(unpriced()).toBe(0);
  a.report({ type: "message", text: "Let me see." });
  expect(unpriced()).toBe(1);
  a.use({ input_tokens: 5, cost_usd: 0.5 }).report({ type: "message", text: "Now the tests." });
  expect(unpriced()).toBe(0);
  a.report({ type: "request", number: 2 });
  core.kill(a);
  expect(core.turn(a).usage).toMatchObject({ cost_usd: 0.5, unpriced_turns: 1 });
});

test("a row keeps the time of its prompt, outlasts its agent, and goes when it is too old", () => {
  const core = new Core();
  const [a, began] = [working(core, { name: "a" }), core.now];
  core.now += HOUR;
  a.use({ cost_usd: 1 }).complete().exit();
  core.kill(a);
  core.dispatchWhole({ type: "DeletionRequested", ids: [a.id], from: 0, retention: null });
  expect(core.store.agents.find(a.id)).toBeNull();
  core.now = began + LEDGER_DAYS * 24 * HOUR;
  working(core, { name: "b" });
  expect(ledgerOf(core)).toMatchObject([{ path: "a", at: began, cost_usd: 1 }, { path: "b" }]);
  core.now += 1;
  working(core, { name: "c" });
  expect(ledgerOf(core)).toMatchObject([{ path: "b" }, { path: "c" }]);
});

test("a model with no price ends a turn only under a budget, which is still charged with the rest", () => {
  const core = new Core();
  const [free, bounded] = [working(core), working(core, { budgetUsd: 1 })];
  for (const one of [free, bounded])
    one.report({ type: "usage", usage: [ofModel("m", 0.25), ofModel("local", null)], requests: 2 });
  expect(core.turn(free).status).toBe("running");
  expect(core.turn(bounded).error).toMatchObject({ code: "unsupported", details: { model: "local" } });
  expect(core.store.budgets.tightest(core.agent(bounded).budget_ids).spent_usd).toBe(0.25);
});

test("an agent that reports no tokens can't go on under a budget that came later", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.claim();
  const a = working(core, { as: run, provider: "cursor", detached: true }).complete().exit();
  core.exitCommand(run, 1);
  core.resumeRun(run, { max_budget_usd: 1 });
  core.resume(a);
  expect(core.turn(core.working(a)).error).toMatchObject({
    code: "unsupported",
    message: expect.stringContaining("reports no tokens"),
  });
});
