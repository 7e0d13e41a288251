import { expect, test } from "vitest";
import { Core, idOf, refusalOf } from "../support/core.js";

const add = (core: Core, title = "Step", as = undefined) =>
  core.dispatch({ type: "WorkItemAdded", caller: core.caller(as), title, note: null });
const set = (core: Core, id: number, changes) => core.dispatch({ type: "WorkItemChanged", id, ...changes });
const statuses = (core: Core) => core.store.checklist.within("").map(({ status }) => status);

test("an item is added to its caller's scope as pending, and a change keeps what it doesn't name", () => {
  const core = new Core();
  const id = add(core, "Ship it", core.start({ name: "team/a" }));
  set(core, id, { note: "After review" });
  expect(core.store.checklist.get(id)).toMatchObject({
    scope: "team",
    title: "Ship it",
    note: "After review",
    status: "pending",
  });
  expect(refusalOf(() => set(core, id + 1, { status: "blocked" })).code).toBe("not_found");
});

test("items are removed all or none, and an id is not used again", () => {
  const core = new Core();
  const id = add(core);
  expect(refusalOf(() => core.dispatch({ type: "WorkItemsRemoved", ids: [id, id + 1] })).code).toBe("not_found");
  expect(statuses(core)).toHaveLength(1);
  core.dispatch({ type: "WorkItemsRemoved", ids: [id] });
  expect([statuses(core), add(core)]).toEqual([[], id + 1]);
});

test("a scope holds 10,000 items", () => {
  const core = new Core();
  core.store.db.write(() => {
    for (let count = 1; count < 10_000; count++)
      core.store.checklist.insert({ scope: "", title: "x", set_status: "pending", created_at: 0 });
  });
  add(core);
  expect(refusalOf(() => add(core)).code).toBe("limit_exceeded");
});

test("a run that adds a title again gets the same item, and its list is deleted with it", () => {
  const core = new Core();
  const { run } = core.startRun();
  expect(add(core, "Plan", run)).toBe(add(core, "Plan", run));
  expect(add(core, "Plan")).not.toBe(add(core, "Plan"));
  core.exitCommand(run, 0);
  core.dispatch({ type: "DeletionRequested", ids: [run.id], from: 0, retention: null });
  expect(core.store.checklist.within("").map(({ scope }) => scope)).toEqual(["", ""]);
});

test("an item is in progress while its agent works, and no other agent or team can take it", () => {
  const core = new Core();
  const workItem = add(core);
  const worker = core.start({ name: "worker", workItem, key: "k" });
  for (const act of [() => core.start({ workItem }), () => core.fanOut("t", 1, { rules: { workItem } })])
    expect(refusalOf(act)).toMatchObject({ code: "invalid_state", details: { path: "worker" } });
  expect(core.start({ workItem, key: "k" }).replayed).toBe(true);
  set(core, workItem, { status: "in_progress" });
  expect(statuses(core)).toEqual(["in_progress"]);
  core.completeTurn(worker);
  expect(statuses(core)).toEqual(["completed"]);
});

test("a failure, a kill or a question blocks it, it goes on with the turn, and it outlasts the agent", () => {
  const core = new Core();
  const [failing, doomed, asking] = [1, 2, 3].map(() => core.start({ workItem: add(core) }));
  core.failTurn(failing);
  core.working(doomed);
  core.kill(doomed);
  core.blockTurn(asking);
  expect(statuses(core)).toEqual(["blocked", "blocked", "blocked"]);
  core.answer(asking, { text: "This" });
  core.completeTurn(asking);
  core.completeTurn(core.resume(failing, { recover: true, workItem: 1 }));
  core.kill(failing);
  expect(statuses(core)).toEqual(["completed", "blocked", "completed"]);
  core.stopRunners();
  const { removed } = core.dispatch({
    type: "DeletionRequested",
    ids: [failing, doomed].map(idOf),
    from: 0,
    retention: null,
  });
  expect([removed.length, statuses(core)]).toEqual([2, ["completed", "blocked", "completed"]]);
});

test("a status that is set outlasts the turn", () => {
  const core = new Core();
  const workItem = add(core);
  const worker = core.start({ workItem });
  set(core, workItem, { status: "blocked" });
  core.completeTurn(worker);
  expect(statuses(core)).toEqual(["blocked"]);
});

test("a team completes its item only if every turn does", () => {
  const core = new Core();
  const [good, bad] = ["good", "bad"].map((path) => core.fanOut(path, 2, { rules: { workItem: add(core) } }));
  for (const member of [good[0], bad[0]]) core.completeTurn(member);
  expect(statuses(core)).toEqual(["in_progress", "in_progress"]);
  core.completeTurn(good[1]);
  core.failTurn(bad[1]);
  expect(statuses(core)).toEqual(["completed", "blocked"]);
});
