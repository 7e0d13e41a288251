import { expect, test } from "vitest";
import { limitsOf } from "../../../src/core/limits/runs.js";
import { deadlineOf } from "../../../src/core/runs/execution.js";
import { Core, ENVIRONMENT, NO_LIMITS, refusalOf } from "../support/core.js";

test("--timeout holds for each execution, and a resume keeps the limits that it doesn't name", () => {
  const core = new Core();
  const { run } = core.startRun({ limits: { timeout_ms: 1000, max_agents: 2, max_budget_usd: 3 } });
  core.claim();
  core.now += 1000;
  core.sweep();
  expect(core.windDown(run).status).toBe("timed_out");
  core.resumeRun(run, { max_agents: 5 });
  expect(deadlineOf(core.run(run))).toBe(core.now + 1000);
  expect(limitsOf(core.store, core.run(run))).toEqual({ timeout_ms: 1000, max_agents: 5, max_budget_usd: 3 });
});

test("--max-agents counts descendants but no replay, and a resume may raise it", () => {
  const core = new Core();
  const { run } = core.startRun({ limits: { max_agents: 2 } });
  const first = core.start({ as: run, name: "first" });
  core.idleAgent({ as: first });
  expect(refusalOf(() => core.start({ as: run }))).toMatchObject({
    code: "limit_exceeded",
    details: { limit: "max_agents", max: 2 },
  });
  core.exitCommand(run, 8);
  core.resumeRun(run, { max_agents: 3 });
  core.start({ as: run, name: "first" });
  expect([1, 2].map(() => refusalOf(() => core.start({ as: run }))?.code)).toEqual([undefined, "limit_exceeded"]);
});

test("it holds for the agents of a run within the run", () => {
  const core = new Core();
  const inner = core.startRun({ as: core.startRun({ limits: { max_agents: 1 } }).run }).run;
  core.start({ as: inner });
  expect(refusalOf(() => core.start({ as: inner })).details.limit).toBe("max_agents");
});

test("--max-budget-usd holds over all steps and executions, and a resume may raise it", () => {
  const core = new Core();
  const { run } = core.startRun({ limits: { max_budget_usd: 1 } });
  const step = (name: string) => core.start({ as: run, name });
  for (const name of ["a", "b"]) core.spend(step(name), 0.6);
  core.resumeRun(core.exitCommand(run, 8));
  expect(step("a")).toMatchObject({ replayed: true, turn: { status: "completed" } });
  expect(refusalOf(() => step("b"))).toMatchObject({ code: "limit_exceeded", details: { used: 1.2 } });
  core.resumeRun(core.exitCommand(run, 8), { max_budget_usd: 2 });
  core.spend(step("b"), 0.6);
  expect(core.store.budgets.get(core.run(run).budget_id).spent_usd).toBeCloseTo(1.8);
});

test("a budget that a resume adds counts what was spent, and covers the working agents before the rest", () => {
  const core = new Core({}, 2);
  const { run } = core.startRun();
  const members = core.fanOut("many", 5, { as: run });
  for (const member of members) core.spend(member, 0.5);
  const spender = core.start({ as: run, detached: true });
  core.exitCommand(run, 1);
  const limits = { ...NO_LIMITS, max_budget_usd: 5 };
  core.dispatch({ type: "RunResumed", caller: core.caller(), id: run.id, limits, environment: ENVIRONMENT });
  const { budget_id } = core.run(run);
  const covered = () => [...members, spender].map((agent) => core.agent(agent).budget_ids.includes(budget_id));
  expect([core.store.budgets.get(budget_id).spent_usd, covered()]).toEqual([
    2.5,
    [true, true, false, false, false, true],
  ]);
  core.tick();
  expect(covered()).not.toContain(false);
});
