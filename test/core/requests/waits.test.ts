import { expect, test } from "vitest";
import { readerOf } from "../../../src/core/requests/waits.js";
import { Core, idOf, refusalOf } from "../support/core.js";

function waitFor(core: Core, waiter, target, how = {}) {
  const wait = core.openWait(core.caller(waiter), how);
  core.dispatch({ type: "WaitBegan", wait, targetIds: [idOf(target)] });
  return () => core.dispatch({ type: "WaitEnded", id: wait.id, targetIds: [idOf(target)] });
}

test("a wait lasts until it is ended, and the root caller's is not recorded", () => {
  const core = new Core();
  const [a, b] = [core.start(), core.start()];
  waitFor(core, undefined, b);
  const end = waitFor(core, a, b);
  expect([core.store.waits.ids().length, core.store.waits.of(idOf(a))]).toMatchObject([1, [{ target_id: idOf(b) }]]);
  end();
  expect(core.store.waits.ids()).toEqual([]);
});

test("a wait for oneself is refused, directly, through a tree or in a cycle", () => {
  const core = new Core();
  const a = core.start({ name: "a" });
  const [b, c] = [core.start({ as: a }), core.start({ name: "c" })];
  expect(refusalOf(() => waitFor(core, a, a)).code).toBe("invalid_state");
  expect(refusalOf(() => waitFor(core, b, a, { tree: true })).code).toBe("invalid_state");
  waitFor(core, a, b);
  const end = waitFor(core, b, c);
  expect(refusalOf(() => waitFor(core, c, a))).toMatchObject({
    code: "invalid_state",
    details: { waiter: "c", target: "a" },
  });
  end();
  expect(refusalOf(() => waitFor(core, c, a))).toBe(null);
});

test("a wait for mail is no part of a cycle", () => {
  const core = new Core();
  const [a, b] = [core.start(), core.start()];
  waitFor(core, a, b, { for_mail: true });
  expect(refusalOf(() => waitFor(core, b, a))).toBe(null);
  expect(refusalOf(() => waitFor(core, a, b, { for_mail: true }))).toBe(null);
});

test.each([
  [false, 2],
  [true, 1],
])("an idle parent's wait holds back a notice; with a receipt %s, the parent then has %i turns", (received, turns) => {
  const core = new Core();
  const parent = core.idleAgent();
  const child = core.start({ as: parent });
  const end = waitFor(core, parent, child);
  core.completeTurn(child);
  expect(core.turn(parent).number).toBe(1);
  if (received) core.dispatch({ type: "ReportsReceived", caller: core.caller(parent), turns: [core.turn(child)] });
  end();
  expect(core.turn(parent).number).toBe(turns);
});

test("a receipt is its reader's alone, and is for one report of the turn", () => {
  const core = new Core();
  const [agent, other] = [core.blockTurn(core.start()), core.start()];
  const has = (as?) => core.store.receipts.has(core.turn(agent), readerOf(core.caller(as)));
  core.dispatch({ type: "ReportsReceived", caller: core.caller(), turns: [core.turn(agent)] });
  expect([has(), has(other)]).toEqual([true, false]);
  core.answer(agent, { text: "This" });
  core.completeTurn(agent);
  expect(has()).toBe(false);
});
