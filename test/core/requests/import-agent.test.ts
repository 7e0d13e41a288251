import { expect, test } from "vitest";
import { UNKNOWN_USAGE } from "../../../src/contract/usage.js";
import { keyFor, lookUpKey } from "../../../src/core/keys/keys.js";
import { termsOf, withoutPlaces } from "../../../src/core/keys/terms.js";
import { Core, refusalOf } from "../support/core.js";
import { dump, FAILURE } from "../support/examples.js";

const COMPLETED = {
  ...{ status: "completed", origin: "caller", task: "go", text: "done", created_at: 1, ended_at: 2 },
  ...{ usage: { ...UNKNOWN_USAGE, cost_usd: 5 }, is_member: false, snapshot: null },
};

function pastKey(key: string, more = {}) {
  return { scope: "", key, request: "", terms: termsOf({}), turn_number: 1, input: null, ...more };
}

function importInto(core: Core, history = {}, { as = undefined, ...more } = {}) {
  const caller = core.caller(as);
  const blueprint = core.blueprint(caller, { name: "old", origin: { session_id: core.newId() }, ...more });
  const whole = { created_at: 1, end: null, turns: [COMPLETED], keys: [], events: [], ...history };
  return core.dispatch({ type: "ImportRequested", caller, blueprint, history: whole });
}

test("an imported agent starts nothing, is collected like any other, and takes its next turn in its session", () => {
  const core = new Core();
  const agent = importInto(core);
  expect(agent).toMatchObject({ status: "idle", created_at: 1, gc_at: core.now + 5 * 60_000 });
  expect(core.starting).toEqual([]);
  core.completeTurn(core.resume(agent));
  expect(core.turn(agent)).toMatchObject({ number: 2, continuity: "verified" });
});

test.each([
  ["completed", { status: "ended", exit_reason: "completed" }],
  ["lost", { status: "lost", exit_reason: null }],
])("one that was %s ends as it arrives, and keeps no path and no environment", (end, state) => {
  const core = new Core();
  const agent = importInto(core, { end });
  expect(agent).toMatchObject({ ...state, ended_at: core.now });
  expect([core.store.nodes.liveAt("old"), core.store.vault.read(agent.id)]).toEqual([null, null]);
});

test("its keys replay a finished turn, recover a failed one, and don't send a message again", () => {
  const core = new Core();
  const input = {
    kind: "mail",
    state: "confirmed",
    raw: false,
    text: "hi",
    sender: "main",
    created_at: 1,
    turn_number: 1,
  };
  const keys = [pastKey("done"), pastKey("sent", { turn_number: null, input }), pastKey("cut", { turn_number: 2 })];
  const turns = [COMPLETED, { ...COMPLETED, status: "failed", error: FAILURE }];
  const agent = importInto(core, { end: "failed", turns, keys });
  expect(core.start({ key: "done" })).toMatchObject({ replayed: true, turn: { number: 1, text: "done" } });
  core.send(agent, "hi", { key: "sent" });
  expect(core.starting).toEqual([]);
  expect(core.start({ key: "cut" })).toMatchObject({ replayed: false, turn: { agent_id: agent.id, number: 3 } });
});

test("a key that started it now stands for that request in its new folder, within the importer's scope", () => {
  const core = new Core();
  const run = core.startRun();
  const terms = withoutPlaces(termsOf({ verb: "start", cwd: "/old", prompt: "go" }));
  importInto(core, { keys: [pastKey("k", { terms })] }, { as: run });
  const lookUp = (named: object) => {
    const request = { named: { verb: "start", cwd: "/work", prompt: "go", ...named }, released: null, step: [] };
    return refusalOf(() =>
      expect(lookUpKey(core.store, keyFor(core.store, core.caller(run), "k", request))).not.toBeNull(),
    );
  };
  expect([{}, { cwd: "/old" }, { prompt: "other" }].map((named) => lookUp(named)?.details.differs)).toEqual([
    undefined,
    ["cwd"],
    ["prompt"],
  ]);
});

test("what its turns used is charged to no budget", () => {
  const core = new Core();
  const agent = importInto(core, { keys: [pastKey("team[0]")] });
  core.fanOut("team", 1, { key: "team", rules: { limitUsd: 1 } });
  expect(core.agent(agent).budget_ids.map((id) => core.store.budgets.get(id).spent_usd)).toEqual([0]);
});

test("a path, key, session or id that is taken refuses it whole", () => {
  const core = new Core();
  const { id, session_id } = core.idleAgent({ name: "here", key: "k" });
  const before = dump(core);
  const refusals = [
    () => importInto(core, {}, { name: "here" }),
    () => importInto(core, { keys: [pastKey("k")] }),
    () => importInto(core, {}, { origin: { session_id } }),
    () => importInto(core, {}, { id }),
  ].map((act) => refusalOf(act).code);
  expect(refusals).toEqual(["path_in_use", "key_conflict", "invalid_state", "invalid_state"]);
  expect(dump(core)).toBe(before);
});
