import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { idle, usageLimit, waitFor, working } from "../support/examples.js";
import { measurement, QUESTION } from "../support/runner.js";

const NOTHING = { files: [], additions: 0, deletions: 0, shared: false };

/** Completes the runner's turn. */
function isShared(core: Core, runner) {
  const { id } = core.turn(runner);
  runner.complete().exit();
  return core.store.turns.get(id).changes.shared;
}

test("an answer comes with its changes, from which files_changed follows, but for what lies outside the cwd", () => {
  const core = new Core();
  const runner = working(core).report(
    { type: "file_changed", path: "/work/ignored" },
    { type: "file_changed", path: "/elsewhere/x" },
  );
  expect(core.turn(runner)).toMatchObject({ changes: null, files_changed: ["ignored", "/elsewhere/x"] });
  const renamed = { path: "b", status: "renamed", old_path: "z", additions: null, deletions: null };
  runner.found = { ...measurement("a"), files: [...measurement("a").files, renamed] };
  expect(core.turn(runner.complete())).toMatchObject({
    changes: { additions: 1, deletions: 1, shared: false },
    changes_due: false,
    files_changed: ["a", "b", "z", "/elsewhere/x"],
  });
});

test("where the files can't be measured, the reason is kept, with what the edit tools reported", () => {
  const core = new Core();
  const runner = working(core).report({ type: "file_changed", path: "/work/a" });
  runner.found = { problem: "Too large." };
  const turn = core.turn(runner.complete().exit());
  expect(turn).toMatchObject({ changes: null, changes_due: false, files_changed: ["a"] });
  expect(core.store.snapshots.get(turn.id)).toMatchObject({ problem: "Too large.", open: false });
});

test("a killed turn, and one whose tools are still running, are measured once the processes are gone", () => {
  const core = new Core();
  const [killed, leaving] = [working(core), working(core)];
  core.kill(killed);
  const tools = { running: [{ pid: 7, command: "watch" }], dead: [] };
  leaving.end({ type: "ProviderAnswered", text: "done", verdict: { output: null } }, tools);
  for (const runner of [killed, leaving]) {
    expect(core.turn(runner)).toMatchObject({ changes: null, changes_due: true });
    runner.found = measurement("late");
    expect(core.turn(runner.exit())).toMatchObject({ files_changed: ["late"], changes_due: false });
  }
});

test("a turn that ends between attempts keeps its last measurement, whoever has come to its folder since", () => {
  const core = new Core();
  const runner = working(core);
  runner.found = measurement("a");
  runner.block(QUESTION).exit();
  expect(isShared(core, working(core))).toBe(false);
  core.kill(runner);
  const turn = core.turn(runner);
  expect(turn).toMatchObject({ changes: { shared: false }, changes_due: false, files_changed: ["a"] });
  expect(core.store.snapshots.get(turn.id)).toMatchObject({ open: false, sharers: [] });
});

test("a turn that goes on after a pause is measured anew, and shares with those who worked meanwhile", () => {
  const core = new Core();
  const runner = working(core, { options: { on_limit: "wait" } });
  runner.block(usageLimit(core.now + 1000)).exit();
  idle(core);
  core.advance(120_000);
  const again = core.working(runner);
  expect(core.turn(again)).toMatchObject({ changes: null, changes_due: true });
  expect(isShared(core, again)).toBe(true);
});

test("a turn that never could write has no snapshot and no changes, until its runner is about to let it", () => {
  const core = new Core();
  const reading = { settings: { permissions: "read_only" } };
  const [reader, raised, queued] = [working(core, reading), working(core, reading), core.start()];
  core.kill(queued);
  core.dispatch({ type: "WritingAllowed", attemptId: raised.attemptId });
  for (const runner of [reader, raised]) runner.found = measurement("a");
  expect(core.turn(reader.complete().exit()).changes).toEqual(NOTHING);
  expect(core.turn(queued).changes).toEqual(NOTHING);
  expect(core.store.snapshots.find(core.turn(reader).id)).toBeNull();
  expect(core.turn(raised.complete()).files_changed).toEqual(["a"]);
});

test.each([
  ["the same folder", {}, true, true],
  ["a folder within", { cwd: "/work/sub" }, true, true],
  ["the root", { cwd: "/" }, true, true],
  ["a folder whose name begins alike", { cwd: "/work2" }, false, false],
  ["another folder, with this one added", { cwd: "/other", add_dirs: ["/work"] }, true, false],
  ["the same folder, read-only", { permissions: "read_only" }, false, false],
])("with another agent in %s (%j), shared is %s, and %s for the other", (_, settings, own, others) => {
  for (const otherFirst of [false, true]) {
    const core = new Core();
    const early = otherFirst ? working(core, { settings }) : null;
    const runner = working(core);
    const other = early ?? working(core, { settings });
    expect([isShared(core, runner), isShared(core, other)]).toEqual([own, others]);
  }
});

test("a descendant's work is its ancestor's own, but not the other way round", () => {
  const core = new Core();
  const parent = working(core);
  const child = working(core, { as: parent });
  const grandchild = working(core, { as: child });
  expect([grandchild, child, parent].map((runner) => isShared(core, runner))).toEqual([true, true, false]);
});

test("one after another is not shared, even while the first one's provider is still being stopped", () => {
  const core = new Core();
  const first = working(core).complete();
  expect(isShared(core, working(core))).toBe(false);
  expect(core.turn(first.exit()).changes.shared).toBe(false);
});

test("an agent that waits for an answer is not at work until it has one", () => {
  const core = new Core();
  const asking = working(core).ask();
  expect(isShared(core, working(core))).toBe(false);
  const beside = working(core);
  core.answer(asking, { text: "SQLite" });
  expect(isShared(core, beside)).toBe(true);
});

test("a parent's wait is noted only if it lasts from the turn's start to its end", () => {
  const core = new Core();
  const parent = working(core);
  const waitOf = (runner) => core.store.snapshots.get(core.turn(runner.complete().exit()).id).wait_id;
  expect(waitOf(working(core, { as: parent, awaited: true }))).not.toBeNull();
  const late = working(core, { as: parent });
  waitFor(core, parent, [late]);
  expect(waitOf(late)).toBeNull();
  const left = core.start({ as: parent });
  const stopWaiting = waitFor(core, parent, [left]);
  const runner = core.working(left);
  stopWaiting();
  waitFor(core, parent, [left]);
  expect(waitOf(runner)).toBeNull();
});
