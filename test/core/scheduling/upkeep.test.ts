import { describe, expect, test } from "vitest";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { allWork } from "../../../src/core/workers/workers.js";
import { Core, ENVIRONMENT, NO_LIMITS } from "../support/core.js";
import { attach, effects, HOUR, idle, idleInPane, MINUTE, usageLimit, working } from "../support/examples.js";

const alarmIn = (core: Core) => alarmTime(core.store, core.now) - core.now;

describe("the alarm", () => {
  test("is not set when nothing is pending", () => {
    const core = new Core();
    idle(core, { settings: { gc: "never" } });
    expect(alarmTime(core.store, core.now)).toBeNull();
  });

  test("is set for the next deadline, and takes a long wait in steps", () => {
    const [soon, late] = [new Core({ park_after: MINUTE }), new Core({ park_after: HOUR })];
    for (const core of [soon, late]) idle(core);
    expect([alarmIn(soon), alarmIn(late)]).toEqual([MINUTE, 5 * MINUTE]);
  });

  test.each<[string, (core: Core) => unknown]>([
    ["a runner", (core) => working(core)],
    ["a supervisor", (core) => core.startRun()],
    ["an attached person", (core) => attach(core, idleInPane(core))],
  ])("checks on %s every ten seconds", (_, start) => {
    const core = new Core();
    start(core);
    expect(alarmIn(core)).toBe(10_000);
  });

  test("checks as often on a caller that is staging a team", () => {
    const core = new Core({}, 1);
    core.dispatch({ type: "TeamStaged", plan: core.teamPlan("team", 3), before: null });
    expect(alarmIn(core)).toBe(10_000);
  });

  test("doesn't spin on a deadline that has passed and waits for a slot", () => {
    const core = new Core({ max_live: 1 });
    working(core, { options: { on_limit: "wait" } })
      .block(usageLimit())
      .exit();
    working(core);
    core.advance(MINUTE);
    expect(alarmIn(core)).toBe(1000);
  });

  test("comes to rest after a process of version 0.1.0 has set its own timers", () => {
    const core = new Core();
    for (const timer of ["runs", "loops"]) core.store.schedule.setTimer(timer, core.now);
    core.dispatch({ type: "Ticked", files: [], stderr: [] });
    expect(alarmTime(core.store, core.now)).toBeNull();
  });

  test("finds a dead runner when no one is waiting", () => {
    const core = new Core();
    const a = working(core);
    a.die();
    core.advance(10_000);
    expect([core.agent(a).status, core.alarmAt]).toEqual(["lost", null]);
  });
});

test("when all is well the sweep only reads", () => {
  const core = new Core({ max_live: 1 });
  idle(core);
  working(core);
  core.start();
  const events = [];
  core.onCommit = ({ type }) => events.push(type);
  core.sweep();
  expect(events).toEqual([]);
});

test("the rules go by the config that was last read, over the defaults", () => {
  const core = new Core({ max_live: 1 });
  core.dispatch({ type: "ConfigRead", config: { park_after: MINUTE } });
  expect(core.config).toMatchObject({ park_after: MINUTE, max_live: 25 });
  expect(core.agent(idle(core)).gc_at).toBe(core.now + MINUTE);
});

describe("a tick", () => {
  test("deletes the vault's files that nothing needs", () => {
    const core = new Core();
    const live = working(core, {
      environment: { inherited: { OTEL_EXPORTER_OTLP_ENDPOINT: "http://localhost" }, explicit: {} },
    });
    const ended = idle(core, { settings: { gc: "immediate" } });
    // A tick doesn't look at the files that last until `agent rm`.
    core.files.delete(`seen/${ended.id}`);
    const needed = [...core.files.keys()];
    for (const name of [ended.id, "unknown", "loops/gone", "collectors/gone"]) core.files.set(name, "{}");
    core.dispatch({ type: "Ticked", files: [...core.files.keys()], stderr: [] });
    expect([...core.files.keys()]).toEqual(needed);
    expect(needed).toEqual([live.id, expect.stringMatching(/^collectors\//)]);
  });

  test("keeps the environment of a loop", () => {
    const core = new Core();
    const schedule = { cron: "0 3 * * *", tz: "UTC", overlap: "skip", next_at: core.now + HOUR };
    const loop = { name: "tidy", command: ["true"], cwd: "/work", limits: NO_LIMITS, ...schedule };
    core.dispatch({ type: "LoopCreated", caller: core.caller(), loop, environment: ENVIRONMENT });
    core.dispatch({ type: "Ticked", files: [...core.files.keys()], stderr: [] });
    expect([...core.files.keys()]).toEqual([expect.stringMatching(/^loops\//)]);
  });

  test("has the stderr files removed of workers that have gone", () => {
    const core = new Core();
    const gone = idle(core);
    working(core);
    core.startRun();
    core.dispatch({
      type: "Ticked",
      files: [],
      stderr: [gone.attemptId, ...allWork(core.store).map(({ token }) => token)],
    });
    expect(effects(core, "RemoveStderr")).toEqual([{ type: "RemoveStderr", token: gone.attemptId }]);
  });

  test("drops the root caller's mail after a day", () => {
    const core = new Core();
    core.send(undefined, "hello", { as: idle(core) });
    const leftAfter = (ms: number) => {
      core.now += ms;
      core.tick();
      return core.store.inputs.unreadByRoot(0).length;
    };
    expect([24 * HOUR, 1].map(leftAfter)).toEqual([1, 0]);
  });
});
