import { expect, test } from "vitest";
import { savedVariables } from "../../../src/core/secrets/environment.js";
import { Core, refusalOf, SECRET } from "../support/core.js";

test("an agent that ended well comes back in its session", () => {
  const core = new Core();
  const agent = core.idleAgent({ settings: { gc: "immediate" } });
  expect([agent.exit_reason, core.resume(agent).turn.number]).toEqual(["completed", 2]);
  expect(core.agent(agent)).toMatchObject({ ended_at: null, exit_reason: null, session_id: agent.session_id });
});

test.each(["failTurn", "kill"])("an agent that ended badly needs --recover: %s", (end) => {
  const core = new Core();
  const agent = core.start();
  core[end](agent);
  expect(refusalOf(() => core.resume(agent))).toMatchObject({
    code: "invalid_state",
    hint: expect.stringContaining("--recover"),
  });
  expect(core.resume(agent, { recover: true }).turn.number).toBe(2);
});

test("an agent can't come back to a path that another has taken", () => {
  const core = new Core();
  const first = core.idleAgent({ name: "a", settings: { gc: "immediate" } });
  core.start({ name: "a" });
  for (const act of [() => core.resume(first), () => core.send(first, "hi")])
    expect(refusalOf(act).code).toBe("path_in_use");
});

test("a busy agent takes no other prompt, and the caller may try again", () => {
  const core = new Core();
  const agent = core.start({ name: "a" });
  expect(refusalOf(() => core.resume(agent))).toMatchObject({
    code: "invalid_state",
    retryable: true,
    hint: expect.stringContaining("agent wait /a"),
  });
});

test("a new prompt replaces a question only once no process waits for the answer", () => {
  const core = new Core();
  const { turn } = core.start({ name: "a" });
  const agent = core.blockTurn(turn.agent_id);
  expect(refusalOf(() => core.resume(agent)).hint).toContain("orcr agent answer /a");
  core.now += 10 * 60_000;
  core.stopRunners();
  expect(core.resume(agent).turn.number).toBe(2);
  expect(core.store.turns.get(turn.id)).toMatchObject({ blocked: null, error: { code: "agent_stopped" } });
});

test("a follow-up has its own caller's environment, and --env holds until the agent ends", () => {
  const core = new Core();
  const agent = core.idleAgent({ environment: { inherited: { OLD: "1" }, explicit: { KEPT: "yes" } } });
  core.completeTurn(core.resume(agent));
  expect(savedVariables(core.store, agent.id)).toEqual({ API_TOKEN: SECRET, KEPT: "yes" });
  core.kill(agent);
  core.resume(agent, { recover: true });
  expect(savedVariables(core.store, agent.id)).toEqual({ API_TOKEN: SECRET });
});
