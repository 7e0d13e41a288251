import { expect, test } from "vitest";
import { lettersOfStep, unreadBy } from "../../../src/core/requests/inbox.js";
import { Core } from "../support/core.js";

const HOUR = 3_600_000;

/** One call of `orcr inbox` by a run, which is a step. Returns the texts, and whether they were replayed. */
function readAsStep(core: Core, run) {
  const caller = core.caller(run);
  const step = core.dispatch({ type: "StepTaken", key: core.key(caller, undefined, "inbox") });
  const replayed = lettersOfStep(core.store, step);
  const letters = replayed ?? unreadBy(core.store, caller, core.now);
  core.dispatch({ type: "MailRead", caller, letters });
  core.dispatch({ type: "InboxStepDone", step, letters });
  return [letters.map(({ text }) => text), replayed !== null];
}

test("the root caller reads each message once, oldest first", () => {
  const core = new Core();
  for (const text of ["one", "two"]) core.send(undefined, text);
  expect([core.inbox(), core.inbox()]).toEqual([["one", "two"], []]);
});

test("what the root caller leaves unread expires after a day", () => {
  const core = new Core();
  core.send(undefined, "old");
  core.now += 2 * HOUR;
  core.send(undefined, "recent");
  core.now += 23 * HOUR;
  expect(core.inbox()).toEqual(["recent"]);
});

test("of two readers that saw a message one gets it, and it is unread until that one has printed it", () => {
  const core = new Core();
  core.send(undefined, "hello");
  const unread = () => unreadBy(core.store, core.caller(), core.now);
  const letters = unread();
  expect(core.dispatch({ type: "MailReserved", letters, reader: "first" })).toHaveLength(1);
  expect(core.dispatch({ type: "MailReserved", letters, reader: "second" })).toEqual([]);
  expect(core.dispatch({ type: "MailReserved", letters: unread(), reader: "third" })).toMatchObject([
    { reader: "third" },
  ]);
  expect(core.effects).toContainEqual({ type: "RemoveLock", token: "first" });
});

test("what an agent reads starts no turn", () => {
  const core = new Core();
  const agent = core.start();
  core.send(agent, "hello");
  expect(core.inbox(agent)).toEqual(["hello"]);
  expect([core.completeTurn(agent).status, core.turn(agent).number]).toEqual(["idle", 1]);
});

test("a paused run keeps its mail until it is stopped", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.haltRun(run, "Paused");
  core.windDown(run);
  core.send(run, "hello");
  expect([core.inbox(), core.store.inputs.countUnreadIn(run.id)]).toEqual([[], 1]);
  core.haltRun(run, "Stopped");
  expect(core.inbox()).toEqual(["hello"]);
});

test("mail that a run left unread goes up once, never expires, and is still there for a resume", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.send(run, "news");
  core.exitCommand(run, 1);
  core.now += 48 * HOUR;
  core.tick();
  expect([core.inbox(), core.inbox()]).toEqual([["news"], []]);
  core.resumeRun(run);
  expect([core.inbox(run), core.inbox(run)]).toEqual([["news"], []]);
});

test("it goes to the nearest live run around it, and is deleted with its run", () => {
  const core = new Core();
  const outer = core.startRun().run;
  const inner = core.startRun({ as: outer }).run;
  core.send(inner, "left");
  core.exitCommand(inner, 0);
  expect([core.inbox(), core.inbox(outer)]).toEqual([[], ["left"]]);
  core.send(inner, "late");
  core.dispatch({ type: "DeletionRequested", ids: [inner.id], from: 0, retention: null });
  expect(core.inbox(outer)).toEqual([]);
});

test("a resumed run reads what it read, empty-handed calls too, and then goes on to new mail", () => {
  const core = new Core();
  const { run } = core.startRun();
  expect(readAsStep(core, run)).toEqual([[], false]);
  core.send(run, "one");
  expect(readAsStep(core, run)).toEqual([["one"], false]);
  core.exitCommand(run, 1);
  core.send(run, "two");
  core.resumeRun(run);
  expect([1, 2, 3].map(() => readAsStep(core, run))).toEqual([
    [[], true],
    [["one"], true],
    [["two"], false],
  ]);
});

test("a run that failed for want of mail looks again, although it told main that it gave up", () => {
  const core = new Core();
  const { run } = core.startRun();
  readAsStep(core, run);
  core.send(undefined, "gave up", { as: run });
  core.exitCommand(run, 1);
  core.send(run, "approved");
  core.resumeRun(run);
  expect(readAsStep(core, run)).toEqual([["approved"], false]);
  core.exitCommand(run, 0);
  core.resumeRun(run);
  expect(readAsStep(core, run)).toEqual([["approved"], true]);
});

test("a wait for mail that was cut waits again, whatever the run did meanwhile", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.dispatch({ type: "StepTaken", key: core.key(core.caller(run), undefined, "inbox") });
  core.idleAgent({ as: run });
  core.haltRun(run, "Paused");
  core.windDown(run);
  core.send(run, "late");
  core.resumeRun(run);
  expect(readAsStep(core, run)).toEqual([["late"], false]);
});
