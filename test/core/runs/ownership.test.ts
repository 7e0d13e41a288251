import { expect, test } from "vitest";
import { Core, idOf } from "../support/core.js";

const endCommand = (core: Core, run, end) => core.dispatch({ type: "CommandEnded", token: run.launch, end });

test.each<[string, (core: Core, run) => unknown, string[]]>([
  ["completes", (core, run) => endCommand(core, run, { how: "exited", code: 0 }), ["completed", "killed", "killed"]],
  ["times out", (core, run) => endCommand(core, run, { how: "overdue" }), ["completed", "killed", "killed"]],
  ["is stopped", (core, run) => core.haltRun(run, "Stopped"), ["completed", "killed", "killed"]],
  ["fails", (core, run) => endCommand(core, run, { how: "exited", code: 1 }), ["idle", "idle", "idle"]],
  ["is paused", (core, run) => core.haltRun(run, "Paused"), ["idle", "idle", "idle"]],
])("when a run %s, its agents come to rest once its command has gone, except the detached", (_how, halt, states) => {
  const core = new Core();
  const { run } = core.startRun();
  const [done, busy, detached] = [
    core.idleAgent({ as: run }),
    core.start({ as: run }),
    core.start({ as: run, detached: true }),
  ];
  const agents = [done, busy, core.start({ as: busy }), detached];
  for (const agent of agents.slice(1)) core.working(agent);
  halt(core, run);
  core.stopRunners();
  expect(core.agent(busy).status).toBe("working");
  core.windDown(run);
  expect(agents.map((agent) => core.agent(agent).exit_reason ?? core.agent(agent).status)).toEqual([
    ...states,
    "working",
  ]);
});

test("stopping a failed run ends the agents that it has kept", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.idleAgent({ as: run });
  core.exitCommand(run, 1);
  expect(Object.values(core.liveAgents())).toEqual(["idle"]);
  core.haltRun(run, "Stopped");
  expect(core.liveAgents()).toEqual({});
});

test("a paused run that is stopped while it winds down ends its agents after all", () => {
  const core = new Core();
  const { run } = core.startRun();
  core.idleAgent({ as: run });
  core.haltRun(run, "Paused");
  core.dispatch({ type: "CommandGone", id: run.id });
  core.haltRun(run, "Stopped");
  core.dispatch({ type: "SupervisorDone", id: run.id, redacted: [] });
  expect(core.liveAgents()).toEqual({});
});

test("a question outlasts a pause, but no process waits for its answer", () => {
  const core = new Core();
  const { run } = core.startRun();
  const agent = core.blockTurn(core.start({ as: run }));
  core.windDown(core.haltRun(run, "Paused"));
  expect([core.turn(agent).status, core.store.attempts.openOf(agent.id)]).toEqual(["blocked", null]);
});

test("neither mail nor a child's notice starts a turn in a paused run, and a resume sends its mail again", () => {
  const core = new Core();
  const { run } = core.startRun();
  const parent = core.start({ as: run, name: "parent" });
  const child = core.start({ as: parent, key: "c" });
  for (const agent of [parent, child]) core.working(agent);
  core.send(parent, "hello", { as: run });
  core.windDown(core.haltRun(run, "Paused"));
  for (const agent of [parent, child]) expect([core.agent(agent).status, core.turn(agent).number]).toEqual(["idle", 1]);
  expect(core.store.inputs.unread(idOf(parent))).toEqual([]);
  core.resumeRun(run);
  core.start({ as: run, name: "parent" });
  expect(core.send(parent, "hello", { as: run }).replayed).toBe(false);
  expect(idOf(core.start({ as: parent, key: "c" }))).toBe(idOf(child));
  expect(core.inbox(parent)).toEqual(["hello"]);
});

test("a run within a run is a step, and is paused and resumed with it", () => {
  const core = new Core();
  const outer = core.startRun().run;
  const inner = core.startRun({ as: outer }).run;
  core.windDown(core.haltRun(outer, "Paused"));
  expect(core.windDown(inner).status).toBe("paused");
  core.resumeRun(outer);
  expect(core.startRun({ as: outer }).run).toMatchObject({
    id: inner.id,
    parent_id: outer.id,
    status: "running",
    execution: 2,
  });
});
