import { expect, test } from "vitest";
import { OrcrError } from "../../../src/contract/errors.js";
import { itemVariablesOf } from "../../../src/core/secrets/environment.js";
import { Core, idOf, refusalOf, SECRET } from "../support/core.js";

test("a prompt makes an agent and a turn, and starts a runner for it", () => {
  const core = new Core();
  const { turn, replayed } = core.start({ name: "a", prompt: "Review it" });
  expect([turn.number, turn.origin, replayed]).toEqual([1, "caller", false]);
  expect(core.effects).toEqual(
    expect.arrayContaining([
      { type: "MakeDataDirectory", node: { id: turn.agent_id, path: "a" } },
      { type: "StartWorker", kind: "runner", token: core.store.attempts.openOf(turn.agent_id).id },
    ]),
  );
  expect([core.liveAgents(), core.promptOf(turn.agent_id)]).toEqual([{ a: "starting" }, "Review it"]);
});

test("the caller's environment is in a file until the agent ends", () => {
  const core = new Core();
  const started = core.start({ settings: { gc: "immediate" } });
  expect(core.files.get(idOf(started))).toContain(SECRET);
  core.completeTurn(started);
  expect([...core.files.keys()]).toEqual([`seen/${idOf(started)}`]);
});

test("a call that is refused leaves no agent, file or runner", () => {
  const core = new Core();
  expect(refusalOf(() => core.start({ workItem: 7 })).code).toBe("not_found");
  expect([core.store.agents.list({}), core.files.size, core.starting]).toEqual([[], 0, []]);
});

test("a provider that is missing fails a call that starts something, but not a replay", () => {
  const core = new Core();
  const obstacle = new OrcrError("unsupported", "It is not installed.");
  const first = core.start({ key: "k" });
  expect(core.start({ key: "k", obstacle }).replayed).toBe(true);
  expect(refusalOf(() => core.start({ key: "other", obstacle }))).toBe(obstacle.failure);
  core.failTurn(first);
  expect(refusalOf(() => core.start({ key: "k", obstacle }))).toBe(obstacle.failure);
});

test("a spent budget refuses a child, a follow-up and a message", () => {
  const core = new Core();
  const parent = core.blockTurn(core.start({ budgetUsd: 1 }));
  const child = core.idleAgent({ as: parent, budgetUsd: 50 });
  core.spend(core.start({ as: parent, detached: true }), 1);
  for (const act of [() => core.start({ as: parent }), () => core.resume(child), () => core.send(child, "hi")])
    expect(refusalOf(act)).toMatchObject({ code: "limit_exceeded", details: { max: 1, used: 1 } });
});

test("a fan-out's item is kept for the check in the agent's file, and not in its turn", () => {
  const core = new Core();
  const [caller, itemVariables] = [core.caller(), { ORCR_ITEM: "plum" }];
  const { request, ...order } = core.order(caller);
  const event = { caller, order: { ...order, request: { ...request, itemVariables } }, workItem: null, wait: null };
  const { turn } = core.dispatch({ type: "TurnRequested", ...event });
  expect(itemVariablesOf(core.store, turn)).toEqual(itemVariables);
  expect(JSON.stringify(turn)).not.toContain("plum");
});
