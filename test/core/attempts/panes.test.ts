import { describe, expect, test } from "vitest";
import { Core } from "../support/core.js";
import { addPane, idleInPane, logged, MINUTE, paneOf, typeInPane, working } from "../support/examples.js";
import { QUESTION } from "../support/runner.js";

const close = (core: Core, pane, more = {}) =>
  core.dispatch({ type: "PaneClosed", pane, stopped: [], toolsKept: false, mayReturn: false, ...more });

test("a pane is recorded before its host has made it", () => {
  const core = new Core();
  const { id: agent_id } = working(core);
  const pane = { id: "p", agent_id, label: "a", place: { host: "tmux" }, workspace: "default", fingerprint: "" };
  expect(core.dispatch({ type: "PaneAdded", pane })).toMatchObject({
    ...pane,
    terminal: null,
    progress: null,
    closing: false,
  });
});

test("a pane that its runner didn't hand back is closed, and the agent stays", () => {
  const core = new Core();
  const a = addPane(core, working(core), { handedBack: false }).complete().exit();
  expect([paneOf(core, a).closing, core.agent(a).status]).toEqual([true, "idle"]);
});

describe("a prompt that a person types", () => {
  test("is a turn that waits for no slot, has no timeout and is sent no prompt", () => {
    const core = new Core({ max_live: 1 });
    const a = idleInPane(core, { settings: { timeout_ms: MINUTE } });
    working(core);
    typeInPane(core, a, "What changed?");
    expect(core.turn(a)).toMatchObject({
      number: 2,
      origin: "person",
      task: "What changed?",
      status: "running",
      deadline_at: null,
    });
    expect(core.runner(a).look().unacknowledged).toEqual([]);
  });

  test("answers a blocked turn", () => {
    const core = new Core();
    const a = addPane(core, working(core)).block(QUESTION).exit();
    typeInPane(core, a);
    expect(core.turn(a)).toMatchObject({ number: 1, status: "running", blocked: null });
  });

  test("leaves a queued turn as it is", () => {
    const core = new Core({ max_live: 1 });
    const a = idleInPane(core);
    working(core);
    core.resume(a);
    typeInPane(core, a);
    expect(core.turn(a)).toMatchObject({ number: 2, origin: "caller", status: "queued" });
  });

  test("is no second turn if a runner has the pane, or has read it since", () => {
    const core = new Core();
    const a = idleInPane(core);
    const seen = paneOf(core, a);
    const report = () => core.dispatch({ type: "PaneReviewed", seen, exited: false, typed: "hello" });
    report();
    const runner = core.working(a).complete();
    report();
    core.dispatch({ type: "PaneUpdated", pane: seen, changes: { progress: { ...seen.progress, journal_offset: 9 } } });
    runner.exit();
    report();
    expect(core.turn(a).number).toBe(2);
  });
});

test("a TUI that exits between turns has its pane closed, and the agent stays idle", () => {
  const core = new Core();
  const a = idleInPane(core);
  core.dispatch({ type: "PaneReviewed", seen: paneOf(core, a), exited: true, typed: null });
  core.sweep();
  expect([paneOf(core, a), core.agent(a).status]).toEqual([null, "idle"]);
});

test("a pane that its host no longer shows is to be closed, unless a runner has it", () => {
  const core = new Core();
  const agents = [idleInPane(core), addPane(core, working(core))];
  expect(agents.map((a) => core.dispatch({ type: "PaneVanished", pane: paneOf(core, a) }))).toEqual([true, false]);
  expect(agents.map((a) => paneOf(core, a).closing)).toEqual([true, false]);
});

test("a pane is left to the process that began to close it, and falls due again if that dies", () => {
  const core = new Core();
  const a = idleInPane(core);
  core.kill(a);
  core.dispatch({ type: "PanesReserved", panes: [paneOf(core, a)] });
  core.sweep();
  expect(paneOf(core, a)).not.toBeNull();
  core.advance(MINUTE);
  expect(paneOf(core, a)).toBeNull();
});

test("a move that the agent's parking or end has overtaken leaves the pane due", () => {
  const core = new Core();
  const [parked, killed] = [idleInPane(core), idleInPane(core)];
  core.kill(killed);
  core.now += 5 * MINUTE;
  core.dispatch({ type: "TimePassed" });
  for (const a of [parked, killed]) core.dispatch({ type: "PaneMoved", pane: paneOf(core, a), workspace: "default" });
  expect(core.store.panes.due(core.now, [])).toHaveLength(2);
});

test("the tools that are stopped with a pane are logged, and those that are kept are remembered", () => {
  const core = new Core();
  const a = idleInPane(core, { settings: { keep_processes: true } });
  const [pane, stopped] = [paneOf(core, a), [{ pid: 7, command: "make" }]];
  close(core, pane, { stopped, toolsKept: true });
  expect(logged(core, a, "stopped")).toEqual([{ processes: stopped }]);
  expect(core.store.kept.of(a.id)).toEqual([{ id: pane.id, agent_id: a.id }]);
});

test("a pane that is closed while its host is down is remembered until its shell has gone", () => {
  const core = new Core();
  const pane = paneOf(core, idleInPane(core, { name: "a" }));
  close(core, pane, { mayReturn: true });
  expect(core.store.unclosedPanes.in(pane.place)).toMatchObject([{ label: "a", location: "%1" }]);
  core.dispatch({ type: "UnclosedPaneGone", id: pane.id });
  expect(core.store.unclosedPanes.in(pane.place)).toEqual([]);
});
