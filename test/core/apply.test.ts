import { expect, test } from "vitest";
import { Core, idOf } from "./support/core.js";
import { dump, effects, idleInPane, paneOf, working } from "./support/examples.js";
import { Crash } from "./support/machine.js";

test("an event's effects come as data, after the waiters are woken and before the alarm is set", () => {
  const core = new Core();
  const a = core.start({ name: "a" });
  expect(core.effects).toEqual([
    { type: "WakeWaiters" },
    { type: "MakeDataDirectory", node: { id: idOf(a), path: "a" } },
    { type: "StartWorker", kind: "runner", token: core.store.attempts.openOf(idOf(a)).id },
    { type: "SetAlarm" },
  ]);
});

test("a rule that refuses has changed nothing, and has no effects", () => {
  const core = new Core();
  const before = dump(core);
  // The budget is looked at only after the agent and its turn have been written.
  expect(() => core.start({ budgetUsd: 0 })).toThrow("max_budget_usd");
  expect(dump(core)).toBe(before);
  expect(core.starting).toEqual([]);
});

test("an illegal move throws, and undoes its whole transaction", () => {
  const core = new Core();
  const a = working(core).ask();
  const before = dump(core);
  // A blocked turn has no clock. The rule releases the attempt before it comes to the move.
  expect(() => a.end({ type: "DeadlinePassed", deadline: "timeout" })).toThrow(
    "Illegal move: turn 1 is blocked, and TimedOut needs running.",
  );
  expect(dump(core)).toBe(before);
});

test("an update leaves the row that was passed as it was", () => {
  const core = new Core();
  const pane = Object.freeze(paneOf(core, idleInPane(core)));
  const updated = core.dispatch({ type: "PaneUpdated", pane, changes: { typed_to: true } });
  expect([pane.typed_to, updated.typed_to]).toEqual([false, true]);
  expect(core.store.panes.get(pane.id)).toEqual(updated);
});

test("a runner's progress is returned anew, so a transaction that fails leaves it as it was", () => {
  const core = new Core();
  const a = core.runner(core.start());
  const before = structuredClone(a.progress);
  core.crashIn = 0;
  expect(() => a.look()).toThrow(Crash);
  core.crashIn = 0;
  expect(() => a.report({ type: "session", id: "s", model: null })).toThrow(Crash);
  expect(a.progress).toEqual(before);
});

test("the transaction that frees a slot also fills it", () => {
  const core = new Core({ max_live: 1 });
  const [a, b] = [working(core), core.start()];
  a.complete();
  expect(core.turn(b).status).toBe("running");
  expect(effects(core, "StartWorker")).toHaveLength(1);
});
