import { expect, test } from "vitest";
import { UNKNOWN_USAGE } from "../../../src/contract/usage.js";
import { Core, idOf, refusalOf } from "../support/core.js";

const NOTE = /^Earlier work on the request below was interrupted\..*may already have had their effects.*\n\ngo$/s;

const BARE_PROVIDER = { headless: { capabilities: [], permissions: ["bypass"] } };

function interrupt(core: Core, agent) {
  core.working(agent);
  core.interrupt(agent);
  core.stopRunners();
}

const CUTS = {
  failed: (core: Core, agent) => core.failTurn(agent),
  interrupted: interrupt,
  killed(core: Core, agent) {
    core.working(agent);
    core.kill(agent);
  },
  lost: (core: Core, agent) => core.working(agent).exit(),
  timed_out(core: Core, agent) {
    core.working(agent);
    core.now += 1000;
    core.stopRunners();
  },
};

test.each(Object.keys(CUTS))(
  "a key whose turn is %s goes on in the same agent and session, which is told",
  (status) => {
    const core = new Core();
    const call = () => core.start({ key: "k", options: { timeout_ms: 1000 } });
    const first = call();
    CUTS[status](core, first);
    const { id, session_id } = core.agent(first);
    expect(core.turn(id).status).toBe(status);
    expect(call()).toMatchObject({ replayed: false, turn: { agent_id: id, number: 2 } });
    expect([core.agent(id).session_id, core.promptOf(id)]).toEqual([session_id, expect.stringMatching(NOTE)]);
    expect(call()).toMatchObject({ replayed: true, turn: { number: 2 } });
  },
);

test("there is no note if the model never had the prompt, or before a slash command", () => {
  const core = new Core();
  core.kill(core.start({ key: "unsent" }));
  expect(core.promptOf(core.start({ key: "unsent" }))).toBe("go");
  core.failTurn(core.start({ key: "raw", prompt: "/compact", raw: true }));
  expect(core.promptOf(core.start({ key: "raw", prompt: "/compact", raw: true }))).toBe("/compact");
});

test("a completed turn whose check now fails is redone once, and the agent is told what the check said", () => {
  const core = new Core();
  const { turn } = core.start({ key: "k" });
  core.completeTurn(turn.agent_id);
  const miss = { turnId: turn.id, reason: "It exited with 1." };
  expect([1, 2].map(() => core.start({ key: "k", miss }).replayed)).toEqual([false, true]);
  expect(core.promptOf(turn.agent_id)).toMatch(/no longer passes\. It exited with 1\.\n\ngo$/);
});

test("once the agent of an interrupted turn has moved on, the key starts a new one at its path", () => {
  const core = new Core();
  const first = core.start({ name: "a", key: "k" });
  interrupt(core, first);
  core.completeTurn(core.resume(first));
  const second = core.start({ name: "a", key: "k" });
  expect([core.agent(first).exit_reason, core.liveAgents()]).toEqual(["reaped", { a: "starting" }]);
  expect([second.turn.continuity, core.promptOf(second)]).toEqual(["new", expect.stringMatching(NOTE)]);
});

test("a follow-up stays with its agent although that has moved on, and may not begin a new session", () => {
  const core = new Core();
  const agent = core.idleAgent();
  core.failTurn(core.resume(agent, { key: "k" }));
  core.completeTurn(core.resume(agent, { recover: true }));
  expect(core.resume(agent, { key: "k" }).turn).toMatchObject({
    agent_id: agent.id,
    number: 4,
    options: { may_start_over: false },
  });
});

test("a new agent takes the request if the provider can't resume a session", () => {
  const core = new Core();
  Object.assign(core, { provider: () => BARE_PROVIDER });
  const first = core.failTurn(core.start({ key: "k" }));
  expect(idOf(core.start({ key: "k" }))).not.toBe(first.id);
});

test("a retry keeps the agent's settings, but for the limits that it names", () => {
  const core = new Core();
  const agent = core.failTurn(core.start({ key: "k", settings: { model: "old", max_tokens: 1, max_iterations: 5 } }));
  core.start({ key: "k", settings: { model: "new", max_iterations: 9 }, namedLimits: { max_tokens: 9000 } });
  expect(core.agent(agent).settings).toMatchObject({ model: "old", max_tokens: 9000, max_iterations: 5 });
});

test("a budget that a retry names counts what was spent, and holds until another raises it", () => {
  const core = new Core();
  const call = (namedLimits = {}) => core.start({ key: "k", settings: { max_iterations: 1 }, namedLimits });
  const first = call();
  const usage = { ...UNKNOWN_USAGE, cost_usd: 0.6 };
  core.working(first).report({ type: "usage", usage, requests: 2 }).exit();
  core.spend(call({ max_iterations: 9, max_budget_usd: 1 }), 0.6);
  expect(core.turn(first).error.details).toEqual({ limit: "max_budget_usd", max: 1, used: 1.2 });
  expect(refusalOf(call).details.limit).toBe("max_budget_usd");
  core.spend(call({ max_budget_usd: 2 }), 0.6);
  expect(core.turn(first)).toMatchObject({ status: "completed", number: 3 });
});

test("a retry can't name a limit that its agent's provider can't count", () => {
  const core = new Core();
  Object.assign(core, { provider: () => ({ headless: { ...BARE_PROVIDER.headless, capabilities: ["resume"] } }) });
  interrupt(core, core.start({ key: "k" }));
  expect(refusalOf(() => core.start({ key: "k", namedLimits: { max_tokens: 9000 } }))?.code).toBe("unsupported");
});

test("a retry can't name a budget for a provider that has no price", () => {
  const core = new Core();
  core.failTurn(core.start({ key: "k", provider: "gemini" }));
  expect(refusalOf(() => core.start({ key: "k", namedLimits: { max_budget_usd: 1 } })).code).toBe("unsupported");
});

test("a new team reaps the earlier members in its way that are idle or blocked", () => {
  const core = new Core();
  const earlier = core.fanOut("job", 2);
  interrupt(core, earlier[0]);
  core.blockTurn(earlier[1]);
  core.fanOut("job", 2);
  expect(earlier.map((member) => core.agent(member).exit_reason)).toEqual(["reaped", "reaped"]);
});

test.each<[string, (core: Core, member) => unknown]>([
  ["is still at work", () => {}],
  ["has had another turn", (core, member) => core.blockTurn(core.resume(core.completeTurn(member)))],
  ["has unread mail", (core, member) => core.send(core.blockTurn(member), "hello")],
  ["has a busy child", (core, member) => core.start({ as: core.completeTurn(member) })],
  [
    "has a person attached",
    (core, member) =>
      core.dispatch({
        type: "PersonAttached",
        id: "p",
        agentId: core.completeTurn(member).id,
        takeover: false,
        reopening: null,
      }),
  ],
])("a new team can't have the path of a member that %s", (_why, prepare) => {
  const core = new Core();
  prepare(core, core.fanOut("job", 1)[0]);
  expect(refusalOf(() => core.fanOut("job", 1)).code).toBe("path_in_use");
});

test("nor that of one with --gc never, or of another caller's, and only a team takes a member's path", () => {
  const core = new Core();
  core.completeTurn(core.fanOut("kept", 1, { settings: { gc: "never" } })[0]);
  core.completeTurn(core.fanOut("others", 1, { as: core.start() })[0]);
  core.completeTurn(core.fanOut("job", 1)[0]);
  for (const act of [() => core.fanOut("kept", 1), () => core.fanOut("others", 1), () => core.start({ name: "job/0" })])
    expect(refusalOf(act).code).toBe("path_in_use");
});
