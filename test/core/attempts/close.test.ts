import { describe, expect, test } from "vitest";
import { Core, SECRET } from "../support/core.js";
import { dump, idle, MINUTE, promptOf, statuses, working } from "../support/examples.js";
import type { Runner } from "../support/runner.js";

test("a runner that exits closes its attempt, and its lock and stderr file are removed", () => {
  const core = new Core();
  const { id, attemptId: token } = idle(core);
  expect(core.store.attempts.openOf(id)).toBeNull();
  expect(core.effects).toEqual(
    expect.arrayContaining([
      { type: "RemoveLock", token },
      { type: "RemoveStderr", token },
    ]),
  );
});

test("an agent's next turn starts only when its last runner has gone", () => {
  const core = new Core();
  const a = working(core).complete();
  core.resume(a);
  expect([core.turn(a).status, core.starting]).toEqual(["queued", []]);
  a.exit();
  expect([core.turn(a).status, core.starting.length]).toEqual(["running", 1]);
});

test("a second report of the same runner changes nothing", () => {
  const core = new Core();
  const a = working(core, { options: { retries: 1 } })
    .reject()
    .exit();
  const before = dump(core);
  a.exit();
  expect(dump(core)).toBe(before);
});

describe("a runner that dies", () => {
  function afterDeath(core: Core, runner: Runner) {
    runner.die();
    core.sweep();
    return core.turn(runner);
  }

  test("loses a running turn, whose slot goes to the next", () => {
    const core = new Core({ max_live: 1 });
    const [a, b] = [working(core), core.start()];
    expect(afterDeath(core, a)).toMatchObject({ status: "lost", error: { code: "agent_lost" } });
    expect(statuses(core, a, b)).toEqual(["lost", "starting"]);
  });

  test("after the outcome loses nothing", () => {
    const core = new Core();
    expect(afterDeath(core, working(core).complete()).status).toBe("completed");
  });

  test("during a question loses nothing, and the answer starts another", () => {
    const core = new Core();
    const a = working(core).ask();
    expect(afterDeath(core, a).status).toBe("blocked");
    core.answer(a, { text: "SQLite" });
    expect(promptOf(core, a)).toContain("SQLite");
  });

  test("past the turn's timeout has timed out", () => {
    const core = new Core();
    const a = working(core, { options: { timeout_ms: MINUTE } });
    core.now += MINUTE;
    expect(afterDeath(core, a).status).toBe("timed_out");
  });

  test("before it has heard an interrupt has been interrupted", () => {
    const core = new Core();
    const a = working(core);
    core.interrupt(a);
    expect([afterDeath(core, a).status, core.agent(a).status]).toEqual(["interrupted", "idle"]);
  });

  test("of a crash leaves its stack in a file, without secrets", () => {
    const core = new Core();
    const a = working(core).exit({ stack: `TypeError: ${SECRET}` });
    expect(core.turn(a).error.details.crash_file).toBe(`/env/crashes/${a.id}`);
    expect(core.files.get(`crashes/${a.id}`)).toBe("TypeError: [API_TOKEN]");
  });
});
