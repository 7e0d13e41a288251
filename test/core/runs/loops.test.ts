import { expect, test } from "vitest";
import { limitsOf } from "../../../src/core/limits/runs.js";
import { runAbove } from "../../../src/core/rights/lineage.js";
import { savedVariables } from "../../../src/core/secrets/environment.js";
import { vaultFile } from "../../../src/store/vault.js";
import { Core, NO_LIMITS, refusalOf } from "../support/core.js";

const HOUR = 3_600_000;

function create(core: Core, { as = undefined, ...more } = {}) {
  const schedule = { cron: "0 * * * *", tz: "UTC", overlap: "skip", next_at: core.now + HOUR };
  const loop = { name: "l", command: ["true"], cwd: "/work", limits: NO_LIMITS, ...schedule, ...more };
  const environment = { inherited: { MINE: "the loop's" }, explicit: {} };
  return core.dispatch({ type: "LoopCreated", caller: core.caller(as), loop, environment });
}

/** Moves the clock to the loop's next time, and fires it. Returns the runs that this made. */
function fire(core: Core, { id }) {
  const seen = core.store.loops.get(id);
  core.now = Math.max(core.now, seen.next_at);
  return core.dispatch({ type: "LoopsDue", due: [{ seen, next_at: seen.cron && core.now + HOUR, dataDir: "/data" }] });
}

const change = (core: Core, { id }, change) => core.dispatch({ type: "LoopChanged", id, change });
const runNow = (core: Core, { id }) =>
  core.dispatch({ type: "LoopRunRequested", caller: core.caller(), id, dataDir: "/data" });
const statuses = (core: Core) =>
  core.store.runs
    .list()
    .map(({ status }) => status)
    .reverse();

test("a loop sets the alarm for 5 minutes at most, and its name is in use until it ends", () => {
  const core = new Core();
  const loop = create(core);
  expect([loop.status, core.alarmAt]).toEqual(["active", core.now + 5 * 60_000]);
  change(core, loop, { to: "paused" });
  expect(refusalOf(() => create(core))).toMatchObject({ code: "path_in_use", details: { id: loop.id } });
});

test("its run has no parent, and has the loop's environment, limits and data directory, as have its agents", () => {
  const core = new Core();
  const limits = { timeout_ms: 5, max_agents: 6, max_budget_usd: 7 };
  const loop = create(core, { as: core.start(), limits });
  const [run] = fire(core, loop);
  expect(run).toMatchObject({
    path: expect.stringMatching(/^l\/r\w{5}$/),
    parent_id: null,
    due_at: loop.next_at,
    status: "running",
  });
  expect([savedVariables(core.store, run.id), limitsOf(core.store, run)]).toEqual([{ MINE: "the loop's" }, limits]);
  expect(core.agent(core.start({ as: core.start({ as: run }) })).loop_data_dir).toBe("/data");
});

test("a time fires once however many ticks race, and downtime costs one run", () => {
  const core = new Core();
  const seen = create(core, { overlap: "queue" });
  core.now += 50 * HOUR;
  const tick = () => core.dispatch({ type: "LoopsDue", due: [{ seen, next_at: core.now + HOUR, dataDir: "/data" }] });
  expect([tick(), tick()]).toMatchObject([[{ due_at: seen.next_at }], []]);
  expect(core.store.loops.get(seen.id)).toMatchObject({ next_at: core.now + HOUR, skipped: 0 });
});

test.each([
  ["skip", ["running"], 2],
  ["queue", ["running", "queued"], 1],
])("with --overlap %s three times leave the runs %j, and %i skipped", (overlap, runs, skipped) => {
  const core = new Core();
  const loop = create(core, { overlap });
  for (let times = 0; times < 3; times++) fire(core, loop);
  expect([statuses(core), core.store.loops.get(loop.id).skipped]).toEqual([runs, skipped]);
  expect(refusalOf(() => runNow(core, loop))).toMatchObject({ code: "invalid_state", retryable: true });
});

test("a queued run begins when the one before it has wound down", () => {
  const core = new Core();
  const loop = create(core, { overlap: "queue" });
  const [first, second] = [runNow(core, loop), runNow(core, loop)];
  core.haltRun(first, "Stopped");
  expect(statuses(core)).toEqual(["stopped", "queued"]);
  core.windDown(first);
  expect(core.effects).toContainEqual({ type: "StartWorker", kind: "supervisor", token: core.run(second).launch });
  expect([statuses(core), core.store.loops.get(loop.id)]).toEqual([["stopped", "running"], loop]);
});

test("a run that a restart cut is no overlap", () => {
  const core = new Core();
  const loop = create(core);
  const [cut] = fire(core, loop);
  core.claim();
  core.locks.clear();
  core.sweep();
  expect(fire(core, loop)).toHaveLength(1);
  core.windDown(cut);
  expect(statuses(core)).toEqual(["lost", "running"]);
});

test("a single time waits its turn, and ends the loop, which frees its name and deletes its environment", () => {
  const core = new Core();
  const loop = create(core, { cron: null, once_at: core.now + HOUR });
  runNow(core, loop);
  const [run] = fire(core, loop);
  expect([run.status, savedVariables(core.store, run.id)]).toEqual(["queued", { MINE: "the loop's" }]);
  expect([core.store.loops.get(loop.id).status, core.files.has(vaultFile("loops", loop.id))]).toEqual(["ended", false]);
  for (const act of [() => runNow(core, loop), () => change(core, loop, { to: "paused" })])
    expect(refusalOf(act).code).toBe("invalid_state");
  expect(create(core).status).toBe("active");
});

test("a paused loop fires nothing, and only a paused one is given a new time by a resume", () => {
  const core = new Core();
  const seen = create(core);
  expect(change(core, seen, { to: "active", next_at: 5 })).toEqual(seen);
  expect(change(core, seen, { to: "paused" })).toMatchObject({ status: "paused", next_at: null });
  expect(core.dispatch({ type: "LoopsDue", due: [{ seen, next_at: 5, dataDir: "/data" }] })).toEqual([]);
  const next_at = core.now + 9 * HOUR;
  expect(change(core, seen, { to: "active", next_at })).toMatchObject({ status: "active", next_at });
});

test.each(["paused", "removed"])(
  "a loop that is %s leaves the run that is under way, and stops the one that waits",
  (to) => {
    const core = new Core();
    const loop = create(core, { overlap: "queue" });
    for (let times = 0; times < 2; times++) fire(core, loop);
    change(core, loop, { to });
    expect(statuses(core)).toEqual(["running", "stopped"]);
    expect([core.store.loops.list().length > 0, core.files.has(vaultFile("loops", loop.id))]).toEqual(
      Array(2).fill(to === "paused"),
    );
  },
);

test("a resumed run has the loop's environment, waits its turn, and keeps its place if the loop is paused", () => {
  const core = new Core();
  const loop = create(core);
  const failed = core.exitCommand(runNow(core, loop), 1);
  runNow(core, loop);
  core.resumeRun(failed);
  change(core, loop, { to: "paused" });
  expect([statuses(core), savedVariables(core.store, failed.id)]).toEqual([
    ["queued", "running"],
    { MINE: "the loop's" },
  ]);
});

test("an agent that has ended can't create a loop", () => {
  const core = new Core();
  const as = core.failTurn(core.start());
  expect(refusalOf(() => create(core, { as })).code).toBe("invalid_state");
});

test("a loop's run has a mailbox too", () => {
  const core = new Core();
  const run = runNow(core, create(core));
  const agent = core.agent(core.start({ as: run }));
  core.send(runAbove(core.store, agent), "news", { as: agent });
  expect([core.inbox(), core.inbox(run)]).toEqual([[], ["news"]]);
});
