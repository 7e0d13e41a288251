import { expect, test, vi } from "vitest";
import { agentsAsReached } from "../../../src/core/keys/replay.js";
import { readEvents } from "../../../src/services/logs/event-reader.js";
import { GROUPINGS, reportUsage } from "../../../src/services/logs/usage.js";
import { matchTarget } from "../../../src/services/targets/agents.js";
import { Core } from "../support/core.js";

// These count statements and rows, and read query plans, which show how a cost grows without timing anything.

/** The statements that `act` runs, how many rows they give, and the steps of their plans. */
async function costOf({ store: { db } }: Core, act: () => unknown) {
  const [reads, writes] = [vi.spyOn(db, "arrays"), vi.spyOn(db, "run")];
  await act();
  const [queries, statements] = [[...reads.mock.calls], reads.mock.calls.length + writes.mock.calls.length];
  const rows = reads.mock.results.flatMap(({ value }) => value).length;
  vi.restoreAllMocks();
  const plan = [...new Map(queries)]
    .flatMap(([sql, parameters]) => db.all(`EXPLAIN QUERY PLAN ${sql}`, ...parameters))
    .map(({ detail }) => detail)
    .join("\n");
  return { statements, rows, plan };
}

const callOn = (core: Core) => ({ runtime: core, caller: core.caller(), signal: new AbortController().signal });

function queue(core: Core, path: string, size: number) {
  const plan = core.teamPlan(path, size, { key: path });
  for (let step = { staged: null, more: true }; step.more; )
    step = core.dispatch({ type: "TeamStaged", plan, before: step.staged });
}

test("queueing or killing an agent takes a fixed number of statements, also when the agents are scattered", async () => {
  const core = new Core({ max_live: 1 }, 250);
  expect((await costOf(core, () => queue(core, "job", 200))).statements / 200).toBeLessThan(42);
  const nodes = core.store.agents.list({}).filter(({ ordinal }) => ordinal % 2 === 0);
  const kill = await costOf(core, () =>
    core.dispatchWhole({ type: "TaskRequested", task: { do: "kill", why: "" }, nodes }),
  );
  expect(kill.statements / nodes.length).toBeLessThan(42);
  expect(kill.plan).not.toMatch(/^SCAN (backlog|nodes|agents|turns|events|inputs|spans)$/m);
});

test.each(["*/x", "**/x"])("the pattern %s is looked up by its name", async (pattern) => {
  const core = new Core();
  core.start({ name: "a/x" });
  const call = callOn(core);
  expect((await costOf(core, () => matchTarget(call, pattern))).plan).toMatch(/SEARCH nodes .*nodes_by_name/);
  expect((await costOf(core, () => reportUsage(call, { pattern }))).plan).toMatch(/SEARCH ledger .*ledger_by_name/);
});

test.each(GROUPINGS)("usage by %s reads only the rows of its paths, or of its time", async (by) => {
  const core = new Core();
  for (const filter of [{ pattern: "a/*" }, { since: 1 }, { pattern: "**", since: 1 }])
    expect((await costOf(core, () => reportUsage(callOn(core), { ...filter, by }))).plan).not.toContain("SCAN ledger");
});

test("the events of a few agents, or of many, are found without reading what came after them", async () => {
  const core = new Core({ max_live: 1 }, 250);
  core.start({ name: "a/x" });
  queue(core, "a/old", 1000);
  core.store.db.run(
    `WITH RECURSIVE counter (n) AS (SELECT 100 UNION ALL SELECT n + 1 FROM counter LIMIT 20000)
    INSERT INTO events (agent_id, seq, type, at, data) SELECT ?, n, 'notice', 0, '{}' FROM counter`,
    core.start({ name: "noisy" }).turn.agent_id,
  );
  const rowsFor = async (pattern: string) => {
    const read = async () =>
      expect((await readEvents(callOn(core), { pattern, limit: 2 })).result.events).toHaveLength(2);
    return (await costOf(core, read)).rows;
  };
  expect(await rowsFor("*/x")).toBeLessThan(50);
  expect(await rowsFor("**/old/*")).toBeLessThan(10_000);
});

test("a resumed run repeats a step and finds its agent without reading its other steps", async () => {
  const costs = [];
  for (const count of [3, 30]) {
    const core = new Core({ max_live: 1 });
    const { run } = core.startRun();
    const step = (name: string) => core.start({ as: run, name, detached: true });
    for (let at = 0; at < count; at++) step(`s${at}`);
    core.exitCommand(run, 1);
    core.resumeRun(run);
    costs.push(await costOf(core, () => agentsAsReached(core.store, core.caller(run), [core.agent(step("s1"))])));
  }
  expect(costs[1].rows).toBe(costs[0].rows);
  expect(costs[1].plan).toContain("steps_by_execution (run_id=? AND request=? AND execution=?)");
  expect(costs[1].plan).not.toMatch(/keys .*\(run_id=\?\)/);
});

test("what is asked for each of many agents reads no whole table", async () => {
  const core = new Core();
  const { id } = core.agent(core.start());
  const { agents, nodes, runs } = core.store;
  const { plan } = await costOf(core, () => [
    [nodes.descendantsOf(id), agents.descendantsOf(id), agents.busyIn("/work"), agents.withSession("s")],
    [runs.list(), runs.list({ loop: "l" }), runs.list({ live: true })],
  ]);
  expect(plan).not.toMatch(/^SCAN (nodes|agents)( USING INDEX sqlite_\w+)?$/m);
});
