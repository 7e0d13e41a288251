import { expect, test } from "vitest";
import { Core, idOf } from "../support/core.js";

const stage = (core: Core, plan, before = null) => core.dispatch({ type: "TeamStaged", plan, before });
const replays = (members) => members.map(({ replayed }) => replayed);
const budgeted = (limitUsd: number) => ({ key: "k", rules: { limitUsd, concurrency: 1 } });

test("a team is staged some at a time, and none of it starts or is shown before the last", () => {
  const core = new Core({}, 2);
  const plan = core.teamPlan("job", 3);
  const first = stage(core, plan);
  expect([first.started.length, first.more, core.starting, core.liveAgents()]).toEqual([2, true, [], {}]);
  core.idleAgent({ settings: { gc: "immediate" } });
  expect(stage(core, plan, first.staged).more).toBe(false);
  expect(core.liveAgents()).toEqual({ "job/0": "starting", "job/1": "starting", "job/2": "starting" });
});

test("long prompts make for fewer members in a transaction", () => {
  const core = new Core({}, 4);
  expect(stage(core, core.teamPlan("job", 4, { prompt: () => "x ".repeat(2 ** 12) })).started).toHaveLength(2);
});

test("a second call with the key stages nothing while the first is at it, and then joins it", () => {
  const core = new Core({}, 2);
  const [one, two] = [1, 2].map(() => core.teamPlan("job", 3, { key: "k" }));
  const { staged } = stage(core, one);
  expect(stage(core, two)).toEqual({ staged: null, started: [], more: false });
  stage(core, one, staged);
  expect(replays(core.fanOut("job", 3, { key: "k" }))).toEqual([true, true, true]);
});

test("the key again returns the completed items, joins the running ones and redoes the rest in their agents", () => {
  const core = new Core();
  const first = core.fanOut("job", 3, { key: "k" });
  core.completeTurn(first[0]);
  core.failTurn(first[2]);
  const again = core.fanOut("job", 3, { key: "k", rules: { failFast: true } });
  expect([replays(again), again.map(idOf)]).toEqual([[true, true, false], first.map(idOf)]);
  expect(core.turnStatuses(again)).toEqual(["completed", "running", "running"]);
});

test("a caller that waits for its team waits for each member", () => {
  const core = new Core();
  const as = core.start();
  const members = core.fanOut("job", 2, { as, awaited: true });
  expect(
    core.store.waits
      .of(idOf(as))
      .map(({ target_id }) => target_id)
      .sort(),
  ).toEqual(members.map(idOf).sort());
});

test("the budget is a total over all tries, which a retry may raise", () => {
  const core = new Core();
  const members = core.fanOut("job", 3, budgeted(1));
  for (const member of members.slice(0, 2)) core.spend(member, 0.6);
  core.fanOut("job", 3, budgeted(1));
  expect(core.turnStatuses(members)).toEqual(["completed", "failed", "failed"]);
  core.fanOut("job", 3, budgeted(3));
  expect(core.turnStatuses(members)).toEqual(["completed", "running", "queued"]);
});

test("a budget that only the retry names counts the first try, and binds its agents", () => {
  const core = new Core();
  const [done, redone] = core.fanOut("job", 2, { key: "k" });
  core.spend(done, 0.6);
  core.failTurn(redone);
  core.fanOut("job", 2, budgeted(1));
  core.spend(redone, 0.6);
  expect(core.turn(redone).error).toMatchObject({ code: "limit_exceeded", details: { used: 1.2 } });
});

test("a budget that a try left out counts all that was spent when it is named again", () => {
  const core = new Core();
  const [done, waiting] = core.fanOut("job", 2, budgeted(5));
  core.spend(done, 2);
  core.fanOut("job", 2, { key: "k" });
  core.kill(waiting);
  core.fanOut("job", 2, budgeted(1));
  expect(core.turn(waiting).error).toMatchObject({ code: "limit_exceeded", details: { used: 2 } });
});

test("deleting members does not reset the budget, which only another list does", () => {
  const core = new Core();
  const remove = (members) =>
    core.dispatch({ type: "DeletionRequested", ids: members.map(idOf), from: 0, retention: null });
  let members = core.fanOut("job", 3, budgeted(1));
  for (const member of members.slice(0, 2)) core.spend(member, 0.6);
  core.kill(members[0]);
  for (const count of [1, 3]) {
    expect(remove(members.slice(0, count)).removed).toHaveLength(count);
    members = core.fanOut("job", 3, budgeted(1));
    expect(members.map((member) => core.turn(member))).toMatchObject(
      Array(3).fill({ status: "failed", delivery: "not_sent" }),
    );
  }
  remove(members);
  const other = { ...core.teamPlan("job", 1, budgeted(1)), key: core.key(core.caller(), "k", "another list") };
  expect(core.turnStatuses(stage(core, other).started)).toEqual(["running"]);
});

test("a team whose first member is deleted while the rest are staged is refused as not found", () => {
  const core = new Core({}, 2);
  const [first] = core.fanOut("job", 3, { key: "k" });
  core.completeTurn(first);
  core.kill(first);
  const plan = core.teamPlan("job", 3, { key: "k" });
  const { staged } = stage(core, plan);
  core.dispatch({ type: "DeletionRequested", ids: [idOf(first)], from: 0, retention: null });
  expect(() => stage(core, plan, staged)).toThrow(/has been removed/);
});
