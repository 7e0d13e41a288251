import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { idleInPane, logged, typeInPane, working } from "../support/examples.js";

const [SERVER, WATCHER, BUILD] = ["npm start", "tsc -w", "make"].map((command, at) => ({ pid: 100 + at, command }));
const KEEP = { settings: { keep_processes: true } };
const ANSWERED = { type: "ProviderAnswered", text: "done", verdict: { output: null } } as const;

test("what the tools leave running is listed with the outcome, and what is found later is added once", () => {
  const core = new Core();
  const a = working(core).end(ANSWERED, { running: [SERVER], dead: [] });
  expect(core.turn(a).stopped_processes).toEqual([SERVER]);
  a.exit({ stopped: [SERVER, WATCHER] });
  expect(core.turn(a).stopped_processes).toEqual([SERVER, WATCHER]);
  expect(logged(core, a, "stopped")).toEqual([{ processes: [SERVER] }, { processes: [WATCHER] }]);
});

test("just after a kill the list is null, until the runner has gone", () => {
  const core = new Core();
  const a = working(core);
  core.kill(a);
  expect(core.turn(a).stopped_processes).toBeNull();
  expect([core.turn(a.exit()).stopped_processes, logged(core, a, "stopped")]).toEqual([[], []]);
});

test("at most 1,000 are listed", () => {
  const core = new Core();
  const running = Array.from({ length: 1001 }, (_, pid) => ({ pid, command: "sleep 9" }));
  const a = working(core).end(ANSWERED, { running, dead: [] }).exit({ stopped: running });
  expect(core.turn(a).stopped_processes).toHaveLength(1000);
});

test("--keep-processes lists only those that died with the provider", () => {
  const core = new Core();
  const a = working(core, KEEP).end(ANSWERED, { running: [SERVER], dead: [BUILD] });
  expect(core.turn(a).stopped_processes).toEqual([BUILD]);
});

test("it keeps nothing below bypass, or when the turn ends the agent", () => {
  const core = new Core();
  const orders = [{ permissions: "workspace" }, { gc: "immediate" }].map((more) => ({
    settings: { ...KEEP.settings, ...more },
  }));
  const ended = orders.map((order) => working(core, order).end(ANSWERED, { running: [SERVER], dead: [] }));
  expect(ended.map((a) => core.turn(a).stopped_processes)).toEqual([[SERVER], [SERVER]]);
});

test("kept tools are due to be stopped when the agent ends, and are then logged", () => {
  const core = new Core();
  const a = working(core, KEEP)
    .complete()
    .exit({ kept: ["launch"] });
  expect(core.store.kept.due()).toEqual([]);
  core.kill(a);
  const [kept] = core.store.kept.due();
  core.dispatch({ type: "KeptToolsStopped", kept, stopped: [SERVER] });
  expect([logged(core, a, "stopped"), core.store.kept.of(a.id)]).toEqual([[{ processes: [SERVER] }], []]);
});

test("when two processes report different parts of the same kept tools, each tool is logged once", () => {
  const core = new Core();
  const a = working(core, KEEP)
    .complete()
    .exit({ kept: ["launch"] });
  core.kill(a);
  const [kept] = core.store.kept.due();
  for (const stopped of [[SERVER, WATCHER], [WATCHER, BUILD], [BUILD]])
    core.dispatch({ type: "KeptToolsStopped", kept, stopped });
  expect(logged(core, a, "stopped")).toEqual([{ processes: [SERVER, WATCHER] }, { processes: [BUILD] }]);
});

test("what a person has had started is left running, unless their turn is interrupted", () => {
  const core = new Core();
  const ends = [ANSWERED, { type: "ProviderStopped", toRestart: false, acknowledged: true }];
  const stopped = ends.map((end) => {
    const a = idleInPane(core);
    typeInPane(core, a);
    return core.turn(core.working(a).end(end, { running: [SERVER], dead: [] })).stopped_processes;
  });
  expect(stopped).toEqual([[], [SERVER]]);
});
