import { expect, test } from "vitest";
import { keyFor, keyOfStep } from "../../../src/core/keys/keys.js";
import { hashOf } from "../../../src/core/keys/terms.js";
import { Core, idOf, refusalOf } from "../support/core.js";

/** Starts a turn under a key with these terms. */
function startWith(core: Core, named, { defaults = {}, released = { request: [] } } = {}) {
  const caller = core.caller();
  const key = keyFor(core.store, caller, "k", { named, defaults, inVersion010: () => released, step: [] });
  return core.dispatch({
    type: "TurnRequested",
    caller,
    order: { ...core.order(caller), key },
    workItem: null,
    wait: null,
  });
}

const differs = (...args: Parameters<typeof startWith>) => refusalOf(() => startWith(...args))?.details.differs ?? [];

test.each(["agent", "working", "blockTurn", "completeTurn"])(
  "the same key again starts nothing, whatever the name: %s",
  (state) => {
    const core = new Core();
    const first = core.start({ key: "k", name: "a" });
    core[state](first);
    expect([first.replayed, core.start({ key: "k", name: "b" })]).toMatchObject([
      false,
      { replayed: true, turn: core.turn(first) },
    ]);
    expect(core.effects.map(({ type }) => type)).toEqual(["WakeWaiters", "SetAlarm"]);
  },
);

test("a key belongs to its caller's scope", () => {
  const core = new Core();
  const [lead, peer] = [core.start({ name: "team/lead", key: "k" }), core.start({ name: "team/peer" })];
  const callers = [lead, peer, core.startRun().run];
  expect(callers.map((as) => core.start({ as, key: "k" }).replayed)).toEqual([false, true, false]);
});

test("another request is a conflict that lists what differs, and starts nothing", () => {
  const core = new Core();
  startWith(core, { verb: "ask", prompt: "hello", model: "m", cwd: "/work" });
  expect(refusalOf(() => startWith(core, { verb: "ask", prompt: "bye", model: "n", cwd: "/work" }))).toMatchObject({
    code: "key_conflict",
    details: { key: "k", scope: "", differs: ["model", "prompt"] },
  });
  expect(differs(core, { verb: "send", prompt: "bye" })).toEqual(["verb"]);
  expect(core.store.agents.list({})).toHaveLength(1);
});

test("a setting that only one call names is compared with what the other got, and a new default with nothing", () => {
  const core = new Core();
  startWith(core, { effort: "high" }, { defaults: { model: "old" } });
  expect(differs(core, { model: "old" }, { defaults: { effort: "high" } })).toEqual([]);
  expect(differs(core, { model: "new" }, { defaults: { effort: "low" } })).toEqual(["effort", "model"]);
  expect(differs(core, { effort: "high" }, { defaults: { model: "new" } })).toEqual([]);
});

test("the order of an object's keys is no part of a request, and a key keeps no text", () => {
  const core = new Core();
  startWith(core, { prompt: "plum", env: { A: "1", B: "2" } });
  expect(startWith(core, { env: { B: "2", A: "1" }, prompt: "plum" }).replayed).toBe(true);
  expect(JSON.stringify(core.store.keys.lookUp("", "k"))).not.toContain("plum");
});

test("a key of version 0.1.0 has one digest for its request, and its settings come from its agent", () => {
  const core = new Core();
  startWith(core, {});
  core.store.keys.save({ ...core.store.keys.lookUp("", "k"), terms: null, request: hashOf(["hello"]) });
  const released = (prompt: string) => ({ released: { request: [prompt], settings: { model: "m" } } });
  expect(differs(core, { model: "m" }, released("hello"))).toEqual([]);
  expect(differs(core, { model: "n" }, released("hello"))).toEqual(["model"]);
  expect(differs(core, { model: "m" }, released("bye"))).toEqual(["request"]);
});

test("a run's equal requests are steps of their own, and steps replay in any order", () => {
  const core = new Core();
  const { run } = core.startRun();
  const take = (request: string) => core.start({ as: run, step: [request] });
  const [a1, a2, b] = ["a", "a", "b"].map((request) => core.completeTurn(take(request)).id);
  core.exitCommand(run, 1);
  core.resumeRun(run);
  const again = ["b", "a", "a", "a"].map(take);
  expect(again.map(({ replayed }) => replayed)).toEqual([true, true, true, false]);
  expect(again.slice(0, 3).map(idOf)).toEqual([b, a1, a2]);
});

test("only a run's own calls are steps", () => {
  const core = new Core();
  const agent = core.start({ as: core.startRun().run });
  for (const as of [undefined, agent]) expect(core.key(core.caller(as), undefined, "ask")).toBe(null);
});

test("a step with other settings is a new step, unless version 0.1.0 stored it", () => {
  const core = new Core();
  const { run } = core.startRun();
  const keyWith = (extras) => keyOfStep(core.store, core.caller(run), ["ask"], extras);
  const plain = keyWith({});
  expect(keyWith({ permissions: undefined }).request).toBe(plain.request);
  expect(keyWith({ permissions: "plan" }).request).not.toBe(plain.request);
  core.store.keys.save({ ...core.dispatch({ type: "StepTaken", key: plain }), terms: null });
  expect(keyWith({ permissions: "plan" }).request).toBe(plain.request);
});

test("a step that starts no turn is the same in each execution, and a run that has halted takes none", () => {
  const core = new Core();
  const { run } = core.startRun();
  const take = () => core.dispatch({ type: "StepTaken", key: core.key(core.caller(run), undefined, "fanout") });
  const { key } = take();
  core.exitCommand(run, 1);
  expect(refusalOf(take).code).toBe("invalid_state");
  core.resumeRun(run);
  expect([take(), take()]).toMatchObject([{ key, execution: 2, occurrence: 1 }, { occurrence: 2 }]);
});
