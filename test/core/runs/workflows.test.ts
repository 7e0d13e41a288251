import { expect, test } from "vitest";
import { failureOf } from "../../../src/core/failures/run.js";
import { savedVariables } from "../../../src/core/secrets/environment.js";
import { Core, refusalOf, SECRET } from "../support/core.js";

/** Brings a running run to each status in which it rests. */
const HALTS = {
  completed: (core: Core, run) => core.exitCommand(run, 0),
  failed: (core: Core, run) => core.exitCommand(run, 1),
  paused: (core: Core, run) => core.windDown(core.haltRun(run, "Paused")),
  stopped: (core: Core, run) => core.windDown(core.haltRun(run, "Stopped")),
};

test("a run has a path of its own under its workflow's name, its caller's environment and a supervisor", () => {
  const core = new Core();
  const { run, replayed } = core.startRun({ name: "audit" });
  expect([run, replayed]).toMatchObject([
    { path: expect.stringMatching(/^audit\/r\w{5}$/), status: "running", execution: 1 },
    false,
  ]);
  expect(core.effects).toContainEqual({ type: "StartWorker", kind: "supervisor", token: run.launch });
  expect(core.files.get(run.id)).toContain(SECRET);
  expect(core.startRun({ name: "audit" }).run.path).not.toBe(run.path);
});

test.each([
  ["running", true, 1],
  ["completed", true, 1],
  ["failed", false, 2],
  ["paused", false, 2],
  ["stopped", false, 2],
])("the key of a run that is %s gives replayed: %s, and execution %i", (status, replayed, execution) => {
  const core = new Core();
  const { run } = core.startRun({ key: "k" });
  HALTS[status]?.(core, run);
  expect(core.startRun({ key: "k" })).toMatchObject({ replayed, run: { id: run.id, execution } });
});

test.each(["completed", "failed", "paused"])(
  "a run that is %s is resumed, with the environment of whoever does that",
  (status) => {
    const core = new Core();
    const { run } = core.startRun();
    HALTS[status](core, run);
    core.resumeRun(run, {}, { environment: { inherited: { WHO: "resumer" }, explicit: {} } });
    expect(core.run(run)).toMatchObject({
      status: "running",
      execution: 2,
      ended_at: null,
      error: null,
      exit_code: null,
    });
    expect(core.effects).toContainEqual({ type: "StartWorker", kind: "supervisor", token: core.run(run).launch });
    expect(savedVariables(core.store, run.id)).toEqual({ WHO: "resumer" });
  },
);

test("a run that is running, winding down or stopped can't be resumed", () => {
  const core = new Core();
  const { run } = core.startRun();
  const refusal = () => refusalOf(() => core.resumeRun(run));
  expect(refusal()).toMatchObject({ code: "invalid_state", details: { status: "running" } });
  core.haltRun(run, "Paused");
  expect(refusal()).toMatchObject({ code: "invalid_state", details: { status: "paused" } });
  HALTS.stopped(core, run);
  expect(refusal()).toMatchObject({ code: "invalid_state", details: { status: "stopped" } });
});

test("what an earlier execution received is new again", () => {
  const core = new Core();
  const { run } = core.startRun();
  const turn = core.turn(core.idleAgent({ as: run }));
  core.dispatch({ type: "ReportsReceived", caller: core.caller(run), turns: [turn] });
  core.exitCommand(run, 1);
  expect(core.store.receipts.has(turn, run.id)).toBe(true);
  core.resumeRun(run);
  expect(core.store.receipts.has(turn, run.id)).toBe(false);
});

test.each(["Paused", "Stopped"])(
  "a run can be %s twice, but not once it has completed, and then no other is",
  (move) => {
    const core = new Core();
    const [run, other, done] = [1, 2, 3].map(() => core.startRun().run);
    const halted = core.haltRun(run, move);
    expect(core.haltRun(run, move)).toEqual(halted);
    expect(failureOf(halted)).toMatchObject({ code: "run_failed", details: { status: move.toLowerCase() } });
    core.exitCommand(done, 0);
    expect(refusalOf(() => core.dispatch({ type: "RunsHalted", ids: [other.id, done.id], move })).code).toBe(
      "invalid_state",
    );
    expect(core.run(other).status).toBe("running");
  },
);

test("a paused run is live, and a failed one can't be paused", () => {
  const core = new Core();
  expect(HALTS.paused(core, core.startRun().run).ended_at).toBe(null);
  const failed = HALTS.failed(core, core.startRun().run);
  expect(refusalOf(() => core.haltRun(failed, "Paused")).code).toBe("invalid_state");
});

test("a signal to its caller pauses a run, unless it is over", () => {
  const core = new Core();
  const runs = [core.startRun().run, core.exitCommand(core.startRun().run, 0)];
  for (const { id } of runs) core.dispatch({ type: "RunCallerSignalled", id });
  expect(runs.map((run) => core.run(run).status)).toEqual(["paused", "completed"]);
});
