import { expect, test } from "vitest";
import { blockedOn } from "../../../src/contract/session.js";
import { Core, idOf, refusalOf, SECRET } from "../support/core.js";

const letter = (core: Core, { id }) => core.store.inputs.get(id);

test.each(["auto", "immediate"])("a message starts a turn in an agent that is idle or ended well: --gc %s", (gc) => {
  const core = new Core();
  const agent = core.idleAgent({ settings: { gc } });
  core.send(agent, "hello");
  expect(core.turn(agent)).toMatchObject({ number: 2, origin: "mail" });
  expect(core.working(agent).taken).toMatchObject([{ text: "[message from main]\nhello" }]);
});

test.each(["working", "blockTurn"])("a message waits for an agent's open turn: %s", (state) => {
  const core = new Core();
  const agent = core.start();
  core[state](agent);
  expect(letter(core, core.send(agent, "hello"))).toMatchObject({ state: "pending", turn_id: null });
  expect(core.effects).not.toContainEqual({ type: "WakeRunners" });
});

test("--now wakes the runner, and joins its turn", () => {
  const core = new Core();
  const started = core.start();
  core.working(started);
  const sent = core.send(started, "also", { steer: true });
  expect(core.effects).toContainEqual({ type: "WakeRunners" });
  core.working(started);
  expect(letter(core, sent)).toMatchObject({ state: "confirmed", turn_id: started.turn.id });
});

test("a message takes the place of a turn that met a bad login", () => {
  const core = new Core();
  const agent = core.start();
  core.working(agent).end({ type: "ProviderBlocked", blocked: blockedOn("login", "Log in."), text: null });
  core.send(agent, "again");
  expect(core.turn(agent)).toMatchObject({ number: 2, origin: "mail" });
});

test("an agent that ended badly takes no message", () => {
  const core = new Core();
  const agent = core.failTurn(core.start());
  expect(refusalOf(() => core.send(agent, "hello")).code).toBe("invalid_state");
});

test("a busy agent's mailbox holds 64 messages besides its notices, and has room again once they are read", () => {
  const core = new Core();
  const agent = core.start();
  core.idleAgent({ as: agent });
  const sent = Array.from({ length: 65 }, () => core.send(agent, "x"));
  expect(sent.indexOf(null)).toBe(64);
  expect(core.inbox(agent)).toHaveLength(65);
  expect(core.send(agent, "x")).not.toBe(null);
});

test("it holds 100,000 bytes, not characters", () => {
  const core = new Core();
  const agent = core.start();
  expect(core.send(agent, "é".repeat(50_000))).not.toBe(null);
  expect(core.send(agent, "x")).toBe(null);
});

test("a message of any size goes to an idle agent, a run or the root caller", () => {
  const core = new Core();
  for (const to of [core.idleAgent(), core.startRun().run, undefined])
    expect(core.send(to, "x".repeat(100_001))).not.toBe(null);
});

test("the store has a message without its sender's secrets, and the model gets it whole", () => {
  const core = new Core();
  const agent = core.idleAgent({ environment: { inherited: {}, explicit: {} } });
  expect(letter(core, core.send(agent, `Use ${SECRET}`)).text).toBe("Use [API_TOKEN]");
  expect(core.working(agent).taken[0].text).toContain(SECRET);
});

test("mail revives no agent of a run that is stopping, and can be sent afterwards", () => {
  const core = new Core();
  const { run } = core.startRun();
  const agent = core.idleAgent({ as: run, settings: { gc: "immediate" } });
  core.haltRun(run, "Stopped");
  expect(refusalOf(() => core.send(agent, "more"))).toMatchObject({ code: "invalid_state", retryable: true });
  core.windDown(run);
  core.send(agent, "more");
  expect(core.turn(agent)).toMatchObject({ number: 2, status: "running" });
});

test("a keyed message is stored once, also when the mailbox has filled since", () => {
  const core = new Core();
  for (const [key, to] of Object.entries({ agent: core.start(), root: undefined })) {
    const { id } = core.send(to, "x".repeat(100_000), { key });
    expect(core.send(to, "x".repeat(100_000), { key })).toEqual({ id, replayed: true });
  }
});

test("a keyed message whose turn failed is sent again, and the agent is told", () => {
  const core = new Core();
  const agent = core.idleAgent();
  core.send(agent, "hello", { key: "k" });
  core.failTurn(agent);
  expect(core.send(agent, "hello", { key: "k" }).replayed).toBe(false);
  expect(core.turn(agent).number).toBe(3);
  expect(core.promptOf(agent)).toMatch(/interrupted.*hello$/s);
});

test("a keyed message that its agent never read is reported dropped, and sent again", () => {
  const core = new Core();
  const agent = core.start();
  const first = core.send(agent, "hello", { key: "k" });
  core.kill(agent);
  expect(core.send(agent, "hello", { key: "k" }).replayed).toBe(false);
  const events = core.store.events
    .ofAgent(idOf(agent))
    .filter(({ type, data }) => type === "mail" && data.id === first.id);
  expect(events.map(({ data }) => data.state)).toEqual(["pending", "dropped"]);
  expect(core.promptOf(agent)).toBe("hello");
});
