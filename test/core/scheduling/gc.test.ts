import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import {
  addPane,
  attach,
  HOUR,
  idle,
  idleInPane,
  MINUTE,
  paneOf,
  statuses,
  typeInPane,
  working,
} from "../support/examples.js";
import { QUESTION } from "../support/runner.js";

test("an idle agent is parked after 5 minutes and reaped after 10 more, with no further command", () => {
  const core = new Core();
  const a = idle(core);
  const after = (ms: number) => {
    core.advance(ms);
    return core.agent(a).status;
  };
  expect([5 * MINUTE - 1, 1, 10 * MINUTE - 1, 1].map(after)).toEqual(["idle", "parked", "parked", "ended"]);
  expect([core.agent(a).exit_reason, core.files.has(a.id), core.alarmAt]).toEqual(["reaped", false, null]);
});

test("after a long sleep of the machine it is reaped at once", () => {
  const core = new Core();
  const a = idle(core);
  core.advance(HOUR);
  expect(core.agent(a).exit_reason).toBe("reaped");
});

test("a new turn begins its time anew", () => {
  const core = new Core();
  const a = idle(core);
  core.advance(14 * MINUTE);
  core.resume(a);
  core.working(a).complete().exit();
  core.advance(4 * MINUTE);
  expect(core.agent(a).status).toBe("idle");
});

test("it spares an agent under --gc never, and one that is blocked", () => {
  const core = new Core();
  const agents = [idle(core, { settings: { gc: "never" } }), working(core).block(QUESTION).exit()];
  core.advance(HOUR);
  expect([statuses(core, ...agents), core.alarmAt]).toEqual([["idle", "blocked"], null]);
});

test("it spares a parent while a descendant runs", () => {
  const core = new Core();
  const [parent, childless] = [idle(core), idle(core)];
  const child = working(core, { as: parent });
  core.advance(HOUR);
  expect(statuses(core, parent, child, childless)).toEqual(["idle", "working", "ended"]);
  child.complete().exit();
  core.working(parent).complete().exit();
  core.advance(HOUR);
  expect([core.agent(parent).exit_reason, core.turn(parent).number]).toEqual(["reaped", 2]);
});

test("a reaped parent doesn't take its descendants with it", () => {
  const core = new Core();
  const parent = idle(core);
  const child = idle(core, { as: parent, settings: { gc: "never" } });
  core.working(parent).complete().exit();
  core.advance(HOUR);
  expect(statuses(core, parent, child)).toEqual(["ended", "idle"]);
});

test("it spares an agent with mail that an interrupt left unread, and keeps no alarm for it", () => {
  const core = new Core();
  const a = idle(core);
  core.send(a, "first");
  core.interrupt(a);
  core.advance(HOUR);
  expect([core.agent(a).status, core.alarmAt]).toEqual(["idle", null]);
});

test.each([
  ["idle", 0, 5 * MINUTE],
  ["parked", 5 * MINUTE, 10 * MINUTE],
])("an agent stays %s while a person is attached, and its time begins anew when they leave", (status, before, time) => {
  const core = new Core();
  const a = idleInPane(core);
  core.advance(before);
  const leave = attach(core, a);
  core.advance(HOUR);
  leave();
  expect(core.agent(a)).toMatchObject({ status, gc_at: core.now + time });
});

test("an agent whose TUI a person has typed to stays until that pane is closed", () => {
  const core = new Core();
  const a = idleInPane(core);
  const pane = core.dispatch({ type: "PaneUpdated", pane: paneOf(core, a), changes: { typed_to: true } });
  core.advance(HOUR);
  expect(core.agent(a).status).toBe("idle");
  core.dispatch({ type: "PaneVanished", pane });
  core.sweep();
  core.advance(HOUR);
  expect(core.agent(a).exit_reason).toBe("reaped");
});

test("beyond max_idle_panes the longest idle are reaped at once, except under --gc never", () => {
  const core = new Core({ max_idle_panes: 3 });
  const agents = ["never", "auto", "auto", "auto"].map((gc) => {
    core.advance(1);
    return idleInPane(core, { settings: { gc } });
  });
  expect(statuses(core, ...agents)).toEqual(["idle", "ended", "idle", "idle"]);
  expect([core.agent(agents[1]).exit_reason, paneOf(core, agents[1]).closing]).toEqual(["reaped", true]);
});

test("max_idle_panes spares an agent that a person is attached to, and one whose child is at work", () => {
  const core = new Core({ max_idle_panes: 2 });
  const [watched, parent] = [idleInPane(core), idleInPane(core)];
  attach(core, watched);
  working(core, { as: parent });
  core.advance(1);
  expect(statuses(core, watched, parent, idleInPane(core))).toEqual(["idle", "idle", "ended"]);
});

test("max_idle_panes spares a pane in which a person typed while its runner was leaving", () => {
  const core = new Core({ max_idle_panes: 1 });
  const kept = idleInPane(core, { settings: { gc: "never" } });
  const a = addPane(core, working(core)).complete().exit();
  typeInPane(core, a);
  expect(core.turn(a)).toMatchObject({ number: 2, origin: "person", status: "running" });
  expect(core.agent(kept).status).toBe("idle");
});

test("one transaction collects only as many as it has room for, and a tick does the rest", () => {
  const core = new Core({}, 2);
  const agents = [1, 2, 3, 4, 5, 6, 7].map(() => idle(core));
  const ended = () => statuses(core, ...agents).filter((status) => status === "ended").length;
  core.now += HOUR;
  expect([core.dispatch({ type: "TimePassed" }), ended()]).toEqual([true, 2]);
  core.tick();
  expect(ended()).toBe(7);
});

test.each([
  [
    "reads it from its inbox",
    (core, a) => core.dispatch({ type: "MailRead", caller: core.caller(a), letters: core.store.inputs.unread(a.id) }),
  ],
  [
    "loses it as its run winds down",
    (core, _a, run) => core.dispatch({ type: "SupervisorDone", id: run.id, redacted: [] }),
  ],
])("an agent that was kept for its unread mail is collected once it %s", (_how, takeMail) => {
  const core = new Core();
  const { run } = core.startRun();
  core.claim();
  const a = core.agent(core.start({ as: run }));
  core.send(a, "later");
  core.dispatch({ type: "CommandEnded", token: run.launch, end: { how: "signalled" } });
  core.interrupt(a);
  core.now += HOUR;
  core.dispatch({ type: "TimePassed" });
  expect(core.agent(a)).toMatchObject({ status: "idle", gc_at: null });
  takeMail(core, a, run);
  expect(core.agent(a).gc_at).toBe(core.now + 5 * MINUTE);
});
