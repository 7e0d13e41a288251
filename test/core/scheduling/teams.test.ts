import { expect, test } from "vitest";
import { Core, idOf } from "../support/core.js";

const stage = (core: Core, plan) => core.dispatch({ type: "TeamStaged", plan, before: null });
const abandon = (core: Core, { lock }) => core.dispatchWhole({ type: "TeamAbandoned", lock });

test("at most --concurrency members run, in order, and the rest have no runner and hold no one up", () => {
  const core = new Core();
  const members = core.fanOut("job", 3, { rules: { concurrency: 1 } });
  expect([core.turnStatuses(members), core.starting.length]).toEqual([["running", "queued", "queued"], 1]);
  expect(core.turn(core.start()).status).toBe("running");
  core.failTurn(members[0]);
  expect(core.turnStatuses(members)).toEqual(["failed", "running", "queued"]);
  for (const member of members.slice(1)) core.completeTurn(member);
  expect(core.store.teams.all()).toEqual([]);
});

test("a question frees its place, and the turn goes on at once when it is answered", () => {
  const core = new Core();
  const members = core.fanOut("job", 3, { rules: { concurrency: 1 } });
  core.answer(core.blockTurn(members[0]), { text: "This" });
  expect(core.turnStatuses(members)).toEqual(["running", "running", "queued"]);
});

test("a member lends its place to a later member that it awaits", () => {
  const core = new Core();
  const members = core.fanOut("job", 3, { rules: { concurrency: 1 } });
  core.dispatch({ type: "WaitBegan", wait: core.openWait(core.caller(members[0])), targetIds: [idOf(members[2])] });
  expect(core.turnStatuses(members)).toEqual(["running", "running", "queued"]);
  core.completeTurn(members[1]);
  expect(core.turnStatuses(members)).toEqual(["running", "completed", "running"]);
});

test.each([
  ["failTurn", "failed"],
  ["blockTurn", "blocked"],
  ["kill", "killed"],
])("with --fail-fast, %s interrupts those that run, and the rest never start", (end, status) => {
  const core = new Core();
  const members = core.fanOut("job", 3, { rules: { concurrency: 2, failFast: true } });
  core.working(members[0]);
  core[end](members[1]);
  core.stopRunners();
  expect(core.turnStatuses(members)).toEqual(["interrupted", status, "interrupted"]);
  expect([core.agent(members[0]).status, core.agent(members[2]).exit_reason]).toEqual(["idle", "reaped"]);
  expect(core.turn(members[2])).toMatchObject({ delivery: "not_sent", started_at: null });
});

test("once the budget is spent, also by a descendant, the queued members fail without starting", () => {
  const core = new Core();
  const members = core.fanOut("job", 2, { rules: { concurrency: 1, limitUsd: 1 } });
  core.spend(core.start({ as: members[0] }), 1);
  expect(core.turn(members[1])).toMatchObject({
    status: "failed",
    started_at: null,
    error: { details: { limit: "max_budget_usd" } },
  });
});

test("nothing is left of a team that is abandoned midway", () => {
  const core = new Core({}, 2);
  const workItem = core.dispatch({ type: "WorkItemAdded", caller: core.caller(), title: "Job", note: null });
  const plan = core.teamPlan("job", 3, { key: "k", rules: { workItem } });
  stage(core, plan);
  abandon(core, plan);
  expect(core.effects).toContainEqual({ type: "RemoveLock", token: plan.lock });
  const rows = ["nodes", "keys", "teams", "backlog", "attempts"].map((table) => `(SELECT count(*) FROM ${table})`);
  expect([core.store.db.value(`SELECT ${rows.join(" + ")}`), core.files.size]).toEqual([0, 0]);
  expect(core.store.checklist.get(workItem).status).toBe("pending");
});

test("a retry that is abandoned midway interrupts what it was redoing, and leaves what it joined", () => {
  const core = new Core({}, 2);
  const members = core.fanOut("job", 3, { key: "k" });
  core.failTurn(members[1]);
  const retry = core.teamPlan("job", 3, { key: "k" });
  stage(core, retry);
  abandon(core, retry);
  expect(core.turnStatuses(members)).toEqual(["running", "interrupted", "running"]);
  core.fanOut("job", 3, { key: "k", rules: { failFast: true } });
  expect(core.turnStatuses(members)).toEqual(["running", "running", "running"]);
});

test("a team that is whole goes on when its caller has gone", () => {
  const core = new Core();
  const plan = core.teamPlan("job", 2, { rules: { concurrency: 1 } });
  const { started } = stage(core, plan);
  abandon(core, plan);
  core.completeTurn(started[0]);
  expect(core.turnStatuses(started)).toEqual(["completed", "running"]);
});

test.each([
  [{ failFast: true }, "failTurn", "interrupted"],
  [{ limitUsd: 1 }, "spend", "failed"],
])("%j ends 200 members with no caller left, in small transactions", (rules, end, status) => {
  const core = new Core();
  const [first, ...rest] = core.fanOut("job", 200, { rules: { ...rules, concurrency: 1 } });
  const changes = [core.store.db.value<number>("SELECT total_changes()")];
  core.onCommit = () => changes.push(core.store.db.value("SELECT total_changes()"));
  core[end](first, 2);
  core.advance(10_000);
  expect([core.turn(first).status, new Set(core.turnStatuses(rest))]).toEqual(["failed", new Set([status])]);
  expect(core.store.db.value("SELECT count(*) FROM attempts")).toBe(1);
  // All of them at once would change 1,200 rows or more.
  expect(Math.max(...changes.slice(1).map((total, at) => total - changes[at]))).toBeLessThan(600);
});

test("a key's second try whose caller dies midway starts none, and the third redoes them all", () => {
  const core = new Core({ max_live: 1 }, 2);
  const members = core.fanOut("job", 4, { key: "k" });
  for (const member of members.toReversed()) core.kill(member);
  const second = core.teamPlan("job", 4, { key: "k" });
  stage(core, second);
  core.locks.delete(second.lock);
  core.tick();
  expect(core.turnStatuses(members)).toEqual(["interrupted", "interrupted", "killed", "killed"]);
  expect(core.store.db.value("SELECT count(*) FROM attempts")).toBe(1);
  core.fanOut("job", 4, { key: "k", rules: { failFast: true } });
  expect(core.turnStatuses(members)).toEqual(["running", "queued", "queued", "queued"]);
});
