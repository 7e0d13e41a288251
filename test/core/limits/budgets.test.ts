import { expect, test } from "vitest";
import { ownBudget } from "../../../src/core/limits/budgets.js";
import { Core } from "../support/core.js";
import { FAILURE, idle, working } from "../support/examples.js";

const spent = (max: number, used: number) => ({
  code: "limit_exceeded",
  details: { limit: "max_budget_usd", max, used },
});
const REFUSAL = "The limit max_budget_usd of 1 was reached.";

test("a budget is charged once for a running total, and ends the turn that reaches it", () => {
  const core = new Core();
  const a = working(core, { budgetUsd: 1 }).use({ cost_usd: 0.5 }).use({ cost_usd: 0.75 });
  expect(core.turn(a).status).toBe("running");
  expect(core.turn(a.use({ cost_usd: 1 }))).toMatchObject({ status: "failed", error: spent(1, 1) });
});

test("it covers the agent's retries", () => {
  const core = new Core();
  const a = working(core, { budgetUsd: 1, options: { retries: 5 } })
    .use({ cost_usd: 0.6 })
    .reject()
    .exit();
  expect(core.turn(core.working(a).use({ cost_usd: 0.6 })).error).toMatchObject(spent(1, 1.2));
});

test("it covers all turns and all descendants, whatever budgets they have themselves", () => {
  const core = new Core();
  const parent = working(core, { budgetUsd: 1 }).ask();
  const child = idle(core, { as: parent, budgetUsd: 50 });
  core.resume(child);
  core.working(child).use({ cost_usd: 0.75 }).complete().exit();
  const grandchild = working(core, { as: child, detached: true }).use({ cost_usd: 0.25 });
  expect(core.turn(grandchild).error).toMatchObject(spent(1, 1));
  expect(() => core.start({ as: parent })).toThrow(REFUSAL);
  expect(() => core.send(child, "hi")).toThrow(REFUSAL);
  core.answer(parent, { text: "yes" });
  expect(core.turn(parent).error).toMatchObject(spent(1, 1));
});

test("an agent whose budget another has spent is stopped at its next event", () => {
  const core = new Core();
  const parent = working(core, { budgetUsd: 1 });
  working(core, { as: parent }).use({ cost_usd: 1 });
  expect(core.turn(parent.report({ type: "activity", activity: "thinking" })).error).toMatchObject(spent(1, 1));
});

test("children that are queued when the budget runs out never start, and the queue moves on", () => {
  const core = new Core({ max_live: 1 });
  const parent = idle(core, { budgetUsd: 1 });
  const [first, late, stranger] = [working(core, { as: parent }), core.start({ as: parent }), core.start()];
  first.use({ cost_usd: 1 });
  expect(core.turn(late)).toMatchObject({
    status: "failed",
    delivery: "not_sent",
    started_at: null,
    error: spent(1, 1),
  });
  expect(core.agent(stranger).status).toBe("starting");
});

test("a budget that a key's retry adds is charged with what the tree has spent, and covers its children", () => {
  const core = new Core();
  const parent = working(core, { name: "a", key: "k" }).use({ cost_usd: 0.25 });
  const child = working(core, { as: parent, detached: true }).use({ cost_usd: 0.5 });
  parent.fail(FAILURE).exit();
  core.start({ name: "a", key: "k", budgetUsd: 1, namedLimits: { max_budget_usd: 1 } });
  expect(ownBudget(core.store, core.agent(parent))).toMatchObject({ limit_usd: 1, spent_usd: 0.75 });
  expect(ownBudget(core.store, core.agent(child))).toBeNull();
  expect(core.turn(child.use({ cost_usd: 0.75 })).error).toMatchObject(spent(1, 1));
  expect(core.store.turns.usagesBelow(core.agent(parent).id)).toMatchObject([{ cost_usd: 0.75 }]);
});

test("descendants at work come under it at once, however many others wait in the backlog", () => {
  const core = new Core({}, 1);
  const parent = working(core, { name: "a", key: "k" });
  const children = [1, 2, 3].map(() => working(core, { as: parent, detached: true }));
  parent.fail(FAILURE).exit();
  core.start({ name: "a", key: "k", budgetUsd: 1, namedLimits: { max_budget_usd: 1 } });
  expect(children.map((child) => core.agent(child).budget_ids.length)).toEqual([1, 1, 1]);
});

test("an agent that can't be forked is told of its key instead", () => {
  const core = new Core();
  const a = working(core, { name: "a", provider: "gemini", budgetUsd: 1 });
  expect(core.turn(a).error.code).toBe("unsupported");
  const priced = new Core({ providers: { gemini: { prices: { "*": { input: 1, output: 1 } } } } });
  const b = working(priced, { name: "b", provider: "gemini", budgetUsd: 1 }).use({
    input_tokens: 1e6,
    output_tokens: 0,
  });
  expect(priced.turn(b).error.hint).toMatch(/^The budget of \/b is spent. Repeat the call .* --key/);
});
