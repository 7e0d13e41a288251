import { expect, test } from "vitest";
import { failureOf } from "../../../src/core/failures/run.js";
import { Core, idOf, refusalOf } from "../support/core.js";

test.each([
  [{ how: "exited", code: 0, signal: null }, "completed", null],
  [{ how: "exited", code: 3, signal: null }, "failed", { code: "run_failed", details: { exit_code: 3 } }],
  [{ how: "exited", code: null, signal: "SIGKILL" }, "failed", { code: "run_failed", details: { signal: "SIGKILL" } }],
  [
    { how: "unstartable", reason: "sub is gone." },
    "failed",
    { code: "run_failed", message: expect.stringContaining("sub is gone") },
  ],
  [{ how: "signalled" }, "paused", { code: "run_failed", details: { status: "paused" } }],
  [{ how: "overdue" }, "timed_out", { code: "timeout", details: { of: "run", timeout_ms: 500 } }],
])("a command that ends as %j leaves its run %s", (end, status, failure) => {
  const core = new Core();
  const { run } = core.startRun({ limits: { timeout_ms: 500 } });
  core.dispatch({ type: "CommandEnded", token: run.launch, end });
  expect([core.run(run), failureOf(core.run(run))]).toMatchObject([{ status, exit_code: end.code ?? null }, failure]);
  expect(core.files.has(run.id)).toBe(status === "paused");
});

test("the first reason stands, and an earlier execution's end means nothing to a later one", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.haltRun(run, "Paused");
  expect(core.exitCommand(run, 143).status).toBe("paused");
  core.resumeRun(run);
  core.dispatch({ type: "CommandEnded", token: run.launch, end: { how: "overdue" } });
  expect(core.run(run).status).toBe("running");
});

test("a supervisor that is done gives up its files, and says which secrets it took out of stdout", () => {
  const core = new Core();
  const { id, launch: token } = core.haltRun(core.startRun().run, "Paused");
  core.dispatch({ type: "SupervisorDone", id, redacted: ["API_TOKEN"] });
  expect(core.run(id)).toMatchObject({ launch: null, pid: null, redacted: ["API_TOKEN"] });
  expect(core.effects).toEqual(
    expect.arrayContaining([
      { type: "RemoveLock", token },
      { type: "RemoveStderr", token },
    ]),
  );
});

test("a run whose supervisor dies is lost, and its queued steps wait for the resume", () => {
  const core = new Core({ max_live: 1 });
  const { run } = core.startRun();
  core.claim();
  const steps = ["a", "b"].map((name) => core.start({ as: run, name }));
  core.working(steps[0]);
  core.locks.clear();
  core.sweep();
  expect(core.run(run)).toMatchObject({ status: "lost", error: { code: "run_failed", details: { status: "lost" } } });
  expect([core.turnStatuses(steps), core.starting]).toMatchObject([["lost", "interrupted"], [{ kind: "supervisor" }]]);
  core.resumeRun(core.windDown(run));
  expect(core.start({ as: run, name: "b" }).turn).toMatchObject({ agent_id: idOf(steps[1]), number: 2 });
});

test("a run for which no supervisor will start fails, and can be resumed", () => {
  const core = new Core();
  const { run } = core.startRun();
  for (let sweeps = 0; sweeps < 5; sweeps++) {
    core.now += 60_000;
    core.sweep();
  }
  expect(core.run(run)).toMatchObject({
    status: "failed",
    launch: null,
    error: { message: expect.stringContaining("could not start") },
  });
  expect(refusalOf(() => core.resumeRun(run))).toBe(null);
});
