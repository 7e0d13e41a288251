import { describe, expect, test } from "vitest";
import { Core, ENVIRONMENT } from "../support/core.js";
import { attach, idle, MINUTE, statuses, waitFor, working } from "../support/examples.js";
import { START } from "../support/machine.js";

/** One slot, which `parent` has. `stranger` is first in the queue. */
function oneSlot() {
  const core = new Core({ max_live: 1 });
  return { core, parent: working(core), stranger: core.start() };
}

test("past max_live turns queue with no runner, and start in order as slots come free", () => {
  const core = new Core({ max_live: 2 });
  const agents = [1, 2, 3, 4].map(() => core.start());
  expect([statuses(core, ...agents), core.starting.length]).toEqual([["starting", "starting", "queued", "queued"], 2]);
  core.working(agents[1]).complete();
  expect(statuses(core, ...agents)).toEqual(["starting", "idle", "starting", "queued"]);
});

test("raising max_live lets the queue move, and lowering it stops no turn", () => {
  const { core, parent, stranger } = oneSlot();
  core.dispatch({ type: "ConfigRead", config: { max_live: 2 } });
  core.dispatch({ type: "ConfigRead", config: { max_live: 1 } });
  const third = core.start();
  core.working(stranger).complete();
  expect(statuses(core, parent, stranger, third)).toEqual(["working", "idle", "queued"]);
});

test("a turn that can't start yet doesn't hold up those behind it", () => {
  const core = new Core({ max_live: 1 });
  const a = working(core).complete();
  core.resume(a);
  expect(statuses(core, a, core.start())).toEqual(["queued", "starting"]);
});

test("no turn starts while a person has the agent's session open", () => {
  const core = new Core();
  const a = idle(core);
  const leave = attach(core, a, { environment: ENVIRONMENT, mcpConfigs: {}, recover: false });
  core.send(a, "hello");
  expect(core.agent(a).status).toBe("queued");
  leave();
  expect(core.agent(a).status).toBe("starting");
});

test("a turn keeps the time at which it first started", () => {
  const core = new Core();
  const a = working(core).ask();
  core.advance(MINUTE);
  core.answer(a, { text: "SQLite" });
  expect(core.turn(a).started_at).toBe(START);
});

test("a chain three deep finishes with one slot, before any stranger starts", () => {
  const { core, parent, stranger } = oneSlot();
  const chain = [parent];
  for (const _ of [1, 2, 3]) chain.unshift(working(core, { as: chain[0], awaited: true }));
  for (const agent of chain) {
    expect(core.agent(stranger).status).toBe("queued");
    agent.complete();
  }
  expect(core.agent(stranger).status).toBe("starting");
});

describe("a waiting agent", () => {
  test("lends its slot to what it awaits, one turn at a time, and to no other", () => {
    const { core, parent, stranger } = oneSlot();
    const [a, b] = [core.start({ as: parent }), core.start({ as: parent })];
    waitFor(core, parent, [a, b]);
    expect(statuses(core, a, b, stranger)).toEqual(["starting", "queued", "queued"]);
    core.working(a).complete();
    core.working(b).complete();
    expect(statuses(core, a, b, stranger)).toEqual(["idle", "idle", "queued"]);
  });

  test("takes no second slot for the turn that it awaits", () => {
    const core = new Core({ max_live: 2 });
    working(core, { as: working(core), awaited: true });
    expect(statuses(core, core.start(), core.start())).toEqual(["starting", "queued"]);
  });

  test("never queues to get it back, so both turns run until one ends", () => {
    const { core, parent, stranger } = oneSlot();
    const child = core.start({ as: parent });
    waitFor(core, parent, [child])();
    expect(statuses(core, parent, child)).toEqual(["working", "starting"]);
    parent.complete();
    expect(core.agent(stranger).status).toBe("queued");
  });

  test("lends it through those that it awaits", () => {
    const { core, parent } = oneSlot();
    const [between, last] = [core.start(), core.start()];
    waitFor(core, parent, [between]);
    core.working(between).ask();
    waitFor(core, between, [last]);
    expect(core.agent(last).status).toBe("starting");
  });

  test("whose slot is still borrowed can use that of a borrower that waits for it", () => {
    const { core, parent } = oneSlot();
    const borrower = core.start({ as: parent });
    waitFor(core, parent, [borrower])();
    waitFor(core, borrower, [parent]);
    expect(core.agent(core.start({ as: parent, awaited: true })).status).toBe("starting");
  });

  test("lends it to the turns that a fan-out runs before the one that it awaits", () => {
    const { core, parent, stranger } = oneSlot();
    core.dispatch({
      type: "TeamStaged",
      before: null,
      plan: core.teamPlan("team", 2, { as: parent, rules: { concurrency: 1 } }),
    });
    const [first, second] = ["team/0", "team/1"].map((path) => core.store.agents.at(path));
    waitFor(core, parent, [second]);
    core.working(first).complete();
    expect(statuses(core, second, stranger)).toEqual(["starting", "queued"]);
  });

  test("lends no more once its waiting process has died", () => {
    const { core, parent } = oneSlot();
    const [a, b] = [core.start({ as: parent, awaited: true }), core.start({ as: parent, awaited: true })];
    for (const id of core.store.waits.ids()) core.locks.delete(id);
    core.sweep();
    core.working(a).complete();
    expect(core.agent(b).status).toBe("queued");
  });

  test("has none to lend between its turns", () => {
    const core = new Core({ max_live: 1 });
    const parent = idle(core);
    working(core);
    expect(core.agent(core.start({ as: parent, awaited: true })).status).toBe("queued");
  });
});
