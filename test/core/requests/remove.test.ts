import { expect, test } from "vitest";
import { Core, idOf } from "../support/core.js";

const ENDS = { settings: { gc: "immediate" } };

function remove(core: Core, nodes, retention = null, from = 0) {
  return core.dispatch({ type: "DeletionRequested", ids: nodes.map(idOf), from, retention });
}

/** The paths that a prune deletes, and for each that it keeps, the reason. */
function prune(core: Core, { cutoff = core.now, withWork = [] } = {}) {
  const { removed, kept } = remove(core, core.store.nodes.idsEndedBy(cutoff), { cutoff, withWork: new Set(withWork) });
  return [removed.map(({ path }) => path), Object.fromEntries(kept.map(({ node, reason }) => [node.path, reason]))];
}

test("deleting an agent deletes its events and its keys, and it is in the trash until its data has gone", () => {
  const core = new Core();
  const { id } = core.idleAgent({ ...ENDS, name: "a", key: "k" });
  remove(core, [id]);
  expect(core.effects).toContainEqual({ type: "RemoveData", node: { id, path: "a" } });
  expect([core.store.nodes.find(id), core.store.events.lastSeqOf(id), core.store.trash.all()]).toEqual([
    null,
    0,
    [{ id, path: "a" }],
  ]);
  core.dispatch({ type: "DataRemoved", nodes: core.store.trash.all() });
  expect([core.store.trash.all(), core.start({ key: "k" }).replayed]).toEqual([[], false]);
});

test("an agent that has come back to life, or is gone already, is passed over", () => {
  const core = new Core();
  const agent = core.idleAgent(ENDS);
  core.resume(agent);
  expect(remove(core, [agent, core.newId()])).toMatchObject({ removed: [], kept: [], more: false });
});

test("so is a step of a run that has been paused meanwhile, until the run is stopped", () => {
  const core = new Core();
  const { run } = core.startRun();
  const step = core.idleAgent({ ...ENDS, as: run });
  core.haltRun(run, "Paused");
  core.windDown(run);
  expect(remove(core, [step]).removed).toEqual([]);
  core.haltRun(run, "Stopped");
  expect(remove(core, [step]).removed).toMatchObject([{ id: step.id }]);
});

test("many are deleted over several transactions", () => {
  const core = new Core({}, 4);
  const agents = Array.from({ length: 6 }, () => core.idleAgent(ENDS));
  const { next, more } = remove(core, agents);
  expect(more).toBe(true);
  expect(remove(core, agents, null, next).more).toBe(false);
  expect(core.store.agents.list({})).toEqual([]);
});

test("a prune keeps the ancestors of what is live or too recent, but not the old children of what is live", () => {
  const core = new Core();
  const elder = core.start({ name: "elder" });
  const survivor = core.start({ as: elder, name: "survivor", detached: true });
  core.failTurn(elder);
  core.idleAgent({ ...ENDS, as: survivor, name: "child" });
  expect(prune(core)).toEqual([["child"], { elder: "descendant" }]);
  const cutoff = core.now++;
  core.failTurn(survivor);
  expect(prune(core, { cutoff })).toEqual([[], { elder: "descendant" }]);
  expect(prune(core)).toEqual([["elder", "survivor"], {}]);
});

test("it keeps an agent whose worktree holds work, or whose processes have not gone", () => {
  const core = new Core();
  const { id } = core.idleAgent({ ...ENDS, name: "worker" });
  core.working(core.start({ ...ENDS, name: "slow" })).complete();
  expect(prune(core, { withWork: [id] })).toEqual([[], { worker: "worktree", slow: "processes" }]);
});

test("it keeps the agents of a paused run, its own and those that it gave a turn, until the run goes too", () => {
  const core = new Core();
  const outsider = core.idleAgent({ ...ENDS, name: "outsider" });
  const { run } = core.startRun();
  const { path } = core.idleAgent({ ...ENDS, as: run });
  core.completeTurn(core.resume(outsider, { as: run }));
  core.haltRun(run, "Paused");
  core.windDown(run);
  expect(prune(core)).toEqual([[], { [path]: "run", outsider: "run" }]);
  core.haltRun(run, "Stopped");
  expect(prune(core)[0].sort()).toEqual(["outsider", run.path, path]);
});

test("a budget that was found unused is forgotten, unless an agent has joined it since", () => {
  const core = new Core();
  const gone = core.idleAgent({ ...ENDS, budgetUsd: 1 });
  const used = core.agent(core.start({ budgetUsd: 2 }));
  remove(core, [gone]);
  const ids = [...gone.budget_ids, ...used.budget_ids];
  core.dispatch({ type: "BudgetsUnused", ids, seen: gone.ordinal });
  expect(ids.map((id) => core.store.budgets.find(id)?.limit_usd)).toEqual([undefined, 2]);
});
