import { expect, test } from "vitest";
import { Core, refusalOf } from "../support/core.js";

function forkIdle(core: Core, source, { key = undefined, ...more } = {}) {
  const caller = core.caller();
  const origin = { session_id: "copy", forked_session_id: source.session_id };
  const blueprint = core.blueprint(caller, { name: "fork", source, origin, ...more });
  return core.dispatch({ type: "IdleForkRequested", caller, blueprint, key: core.key(caller, key, "fork") });
}

test("a fork with no prompt is an idle agent with a copy of the session, and is collected like any other", () => {
  const core = new Core();
  const fork = forkIdle(core, core.idleAgent());
  expect(core.agent(fork)).toMatchObject({ status: "idle", session_id: "copy", gc_at: core.now + 5 * 60_000 });
  expect([core.turn(fork), core.starting]).toEqual([null, []]);
  expect(core.store.events.ofAgent(fork.id)).toMatchObject([{ type: "status", data: { status: "idle" } }]);
});

test("its key returns the same fork", () => {
  const core = new Core();
  const source = core.idleAgent();
  const { id, replayed } = forkIdle(core, source, { key: "k" });
  expect([replayed, forkIdle(core, source, { key: "k", origin: {} })]).toEqual([false, { id, replayed: true }]);
});

test("a fork is refused at a path in use, and can be repeated if it has no copy of the session", () => {
  const core = new Core();
  const source = core.idleAgent({ name: "a" });
  expect(refusalOf(() => forkIdle(core, source, { name: "a" })).code).toBe("path_in_use");
  expect(refusalOf(() => forkIdle(core, source, { origin: {} }))).toMatchObject({
    code: "invalid_state",
    retryable: true,
  });
});

test("a child spends from its ancestors' budgets as well as its own", () => {
  const core = new Core();
  const parent = core.start({ budgetUsd: 1 });
  const { budget_ids } = core.agent(core.start({ as: parent, budgetUsd: 50 }));
  expect(budget_ids.map((id) => core.store.budgets.get(id).limit_usd)).toEqual([1, 50]);
});
