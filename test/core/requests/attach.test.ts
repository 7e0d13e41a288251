import { expect, test } from "vitest";
import { Core, ENVIRONMENT, idOf, refusalOf } from "../support/core.js";

/** With `tui` the person opens the provider's own TUI. Otherwise they view the agent's pane. Returns how they leave. */
function attach(core: Core, agent, { tui = true, takeover = false, recover = false } = {}) {
  const id = core.newId();
  const reopening = tui ? { environment: ENVIRONMENT, mcpConfigs: {}, recover } : null;
  core.dispatch({ type: "PersonAttached", id, agentId: idOf(agent), takeover, reopening });
  core.locks.add(id);
  return () => core.dispatch({ type: "PersonLeft", id });
}

test("a turn stays queued while a person has the agent in its own TUI", () => {
  const core = new Core();
  const agent = core.idleAgent();
  const leave = attach(core, agent);
  core.resume(agent);
  expect(core.turn(agent).status).toBe("queued");
  leave();
  expect(core.turn(agent).status).toBe("running");
});

test("a second person is refused unless they take over, also with a turn queued behind the first", () => {
  const core = new Core();
  const agent = core.idleAgent();
  const leave = attach(core, agent);
  core.resume(agent);
  expect(refusalOf(() => attach(core, agent))).toMatchObject({
    code: "invalid_state",
    hint: expect.stringContaining("--takeover"),
  });
  attach(core, agent, { takeover: true });
  leave();
  expect(core.turn(agent).status).toBe("queued");
});

test("the TUI is refused while a turn is open, and for an agent with no session", () => {
  const core = new Core();
  const [blocked, unstarted] = [core.blockTurn(core.start()), core.start()];
  expect(refusalOf(() => attach(core, blocked)).hint).toContain("orcr agent answer");
  expect(refusalOf(() => attach(core, unstarted)).hint).toContain("orcr agent interrupt");
  core.interrupt(unstarted);
  expect(refusalOf(() => attach(core, unstarted)).message).toContain("no session");
});

test("an agent that has ended comes back idle, with --recover if it ended badly", () => {
  const core = new Core();
  const agent = core.failTurn(core.start());
  expect(refusalOf(() => attach(core, agent)).hint).toContain("--recover");
  attach(core, agent, { recover: true });
  expect(core.agent(agent)).toMatchObject({ status: "idle", ended_at: null });
  expect(core.files.has(agent.id)).toBe(true);
});

test("--gc immediate ends an attached agent only when the person leaves", () => {
  const core = new Core();
  const agent = core.start({ settings: { gc: "immediate" } });
  const leave = attach(core, agent, { tui: false });
  expect(core.completeTurn(agent).status).toBe("idle");
  leave();
  expect(core.agent(agent).exit_reason).toBe("completed");
});

test("an attached agent is not parked, and its idle time starts anew when the person leaves", () => {
  const core = new Core();
  const agent = core.idleAgent();
  const leave = attach(core, agent);
  core.advance(3_600_000);
  leave();
  expect(core.agent(agent)).toMatchObject({ status: "idle", gc_at: core.now + 5 * 60_000 });
  expect(leave).not.toThrow();
});
