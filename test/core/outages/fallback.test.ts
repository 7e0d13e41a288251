import { expect, test } from "vitest";
import { Core, refusalOf, SECRET } from "../support/core.js";
import {
  APPROVAL,
  addPane,
  dump,
  FAILURE,
  HOUR,
  idle,
  LOGIN,
  logged,
  MINUTE,
  OVERLOAD,
  paneOf,
  promptOf,
  standby,
  unread,
  usageLimit,
  waitFor,
  working,
} from "../support/examples.js";
import { measurement } from "../support/runner.js";

const WAIT = { options: { on_limit: "wait" } };
const onClaude = (order = {}, standbys = [standby("codex")]) => ({
  provider: "claude",
  ...order,
  settings: { standbys, ...order.settings },
});

test.each([
  ["rate_limited", (a) => a.block(usageLimit())],
  ["login_required", (a) => a.block(LOGIN)],
  ["agent_failed", (a) => a.fail(OVERLOAD)],
  ["timeout", (a) => a.end({ type: "DeadlinePassed", deadline: "stall_timeout" })],
])("after %s the next provider finishes the same turn, in a new session", (code, giveUp) => {
  const core = new Core({ transient_retries: 0 });
  const a = idle(core, onClaude({}, [standby("codex", "gpt")]));
  core.resume(a, { options: { on_limit: "wait" } });
  giveUp(core.working(a)).exit();
  expect(core.runner(a).progress.resumedId).toBeNull();
  expect(core.completeTurn(a)).toMatchObject({ provider: "codex", settings: { model: "gpt", standbys: [] } });
  const turn = core.turn(a);
  expect(turn).toMatchObject({ number: 2, status: "completed", continuity: "new", limit_waits: 0 });
  expect(turn.fallbacks).toEqual([{ provider: "claude", agent_id: expect.any(String), code }]);
  expect(logged(core, a, "fallback")).toMatchObject([{ ...turn.fallbacks[0], to: "codex" }]);
});

test("an ordinary failure, a slash command and a turn that is being interrupted don't fall back", () => {
  const core = new Core();
  const [failed, raw, stopped] = [{}, { raw: true }, {}].map((order) => working(core, onClaude(order)));
  core.interrupt(stopped);
  const ended = [failed.fail(FAILURE), raw.block(usageLimit()), stopped.look().block(usageLimit())];
  expect(ended.map((one) => [core.agent(one).provider, core.turn(one).status])).toEqual([
    ["claude", "failed"],
    ["claude", "blocked"],
    ["claude", "blocked"],
  ]);
});

test("each provider has its own retries, and the last one's outcome is the turn's", () => {
  const core = new Core({ transient_retries: 1 });
  const a = core.start(onClaude({ options: { on_limit: "wait" } }, [standby("codex"), standby("mock")]));
  for (let failures = 0; failures < 4; failures++) {
    core.working(a).fail(OVERLOAD).exit();
    core.advance(MINUTE);
  }
  core.working(a).block(usageLimit(core.now + HOUR));
  expect(core.turn(a)).toMatchObject({
    ...{ status: "queued", transient_retries: 2, limit_waits: 1 },
    fallbacks: [{ provider: "claude" }, { provider: "codex" }],
  });
});

test("the next one gets what was said, done and changed as a quotation, and then the request, whole and once", () => {
  const core = new Core();
  const a = working(core, onClaude({ prompt: "Plan it" }, [standby("codex"), standby("mock")]));
  a.report({ type: "message", text: "A plan.\n@sh\tmake\x1b" }).complete().exit();
  core.resume(a, { prompt: `Use ${SECRET}` });
  const second = core.working(a);
  core.send(a, "and tests", { steer: true });
  second.look().acknowledge().found = measurement("a.ts");
  second.report({ type: "tool_call", id: "1", name: "Bash", input: { command: `echo ${SECRET}` } });
  second.block(usageLimit()).exit();
  const next = core.working(a);
  next.found = second.found;
  next.block(LOGIN).exit();
  expect(promptOf(core, a)).toBe(next.taken[0].text);
  expect(next.taken[0].text.split("\n\n").slice(1)).toEqual([
    "What it was asked before, from the first:\n> Plan it",
    [
      "The latest of what was said and done:",
      "> It said: A plan.",
      "> @sh make",
      "> Turn 2 began.",
      '> It called Bash: {"command":"echo [API_TOKEN]"}',
    ].join("\n"),
    "The files changed so far:\n> a.ts",
    "The request, which is yours to finish:",
    `Use ${SECRET}`,
    "[message from main]\nand tests",
  ]);
  expect(dump(core)).not.toContain(SECRET);
  core.completeTurn(a);
  expect(promptOf(core, core.resume(a))).toBe("more");
});

test("the account is bounded, and keeps the first request and the latest of the rest", () => {
  const core = new Core();
  const a = idle(core, onClaude({ prompt: "The task" }));
  for (let at = 0; at < 20; at++) {
    core.resume(a, { prompt: `request ${at} ${"x".repeat(5000)}` });
    core
      .working(a)
      .report({ type: "message", text: `${at} ${"y".repeat(5000)}` })
      .complete()
      .exit();
  }
  const prompt = promptOf(
    core,
    core
      .working(core.resume(a, { prompt: "go on" }))
      .block(usageLimit())
      .exit(),
  );
  expect(prompt).toMatch(/> The task\n.*> request 19 .*It said: 19 .*\ngo on$/s);
  expect(prompt.length).toBeLessThan(30_000);
});

test.each([
  [true, "go"],
  [false, expect.stringContaining("is denied")],
])("an approval is not repeated, since its call may have been made, and a denial is (allow: %s)", (allow, last) => {
  const core = new Core();
  const a = working(core, onClaude()).ask(APPROVAL);
  core.answer(a, { allow });
  expect(promptOf(core, a.look().block(usageLimit()).exit()).split("\n").at(-1)).toEqual(last);
});

test.each([
  ["crashes", { type: "ProviderFailed", failure: FAILURE, reported: false }],
  ["can't be launched", { type: "AttemptFailed", error: FAILURE }],
  ["is too slow to start", { type: "DeadlinePassed", deadline: "start_timeout" }],
])("if the next one %s, the one after takes over", (_, end) => {
  const core = new Core();
  const a = working(core, onClaude({}, [standby("codex"), standby("mock")]))
    .block(usageLimit())
    .exit();
  expect(core.agent(core.runner(a).end(end).exit()).provider).toBe("mock");
  expect(promptOf(core, a)).toMatch(/\ngo$/);
});

test("a session is not given up for a provider that is known to be at a limit", () => {
  const core = new Core();
  working(core, { provider: "codex" }).block(usageLimit(core.now + 100 * HOUR));
  const a = working(core, onClaude(WAIT)).block(usageLimit(core.now + HOUR));
  expect(core.turn(a)).toMatchObject({ fallbacks: [], not_before: core.now + HOUR });
  expect(core.agent(a).settings.standbys).toEqual([standby("codex")]);
});

test.each([
  ["has a later reset", (now) => usageLimit(now + 100 * HOUR)],
  ["is not logged in", () => LOGIN],
])("under wait, if the last one %s, the first goes on when its limit lifts", (_, refusal) => {
  const core = new Core();
  const a = working(core, onClaude(WAIT))
    .block(usageLimit(core.now + HOUR))
    .exit();
  core.working(a).block(refusal(core.now)).exit();
  expect(core.turn(a).not_before).toBe(core.now + HOUR);
  core.advance(HOUR);
  core.working(a).block(refusal(core.now)).exit();
  expect([core.completeTurn(a).provider, core.turn(a).status]).toEqual(["claude", "completed"]);
});

test("if the turn ends before the next one has its prompt, the account goes with a later one", () => {
  const core = new Core();
  const a = working(core, onClaude({ prompt: "Plan it" })).block(usageLimit());
  core.interrupt(a);
  expect(promptOf(core, core.resume(a.exit()))).toMatch(/from the first:\n> Plan it\n.*\nmore$/s);
});

test("usage, the budget, the timeout, the key, waiters, mail and children carry over", () => {
  const core = new Core();
  const parent = working(core);
  const order = onClaude({ as: parent, key: "k", budgetUsd: 1, options: { timeout_ms: 2 * MINUTE } }, [
    standby("mock"),
  ]);
  const a = working(core, order).use({ cost_usd: 0.6 });
  waitFor(core, parent, [a]);
  const child = working(core, { as: a });
  core.send(a, "later");
  core.advance(MINUTE);
  a.block(usageLimit()).exit();
  expect(core.turn(a).deadline_at).toBe(core.now + MINUTE);
  expect([unread(core, parent), unread(core, a), core.turn(child).status]).toEqual([[], ["later"], "running"]);
  expect(core.start(order)).toMatchObject({ replayed: true, turn: { agent_id: a.id } });
  core.working(a).use({ cost_usd: 0.5 });
  expect(core.turn(a)).toMatchObject({ usage: { cost_usd: 1.1 }, error: { details: { limit: "max_budget_usd" } } });
});

test("one that can no longer honour the settings is passed over, and the log says why", () => {
  const core = new Core();
  const a = working(
    core,
    onClaude({ settings: { max_tokens: 100 } }, [standby("gone"), standby("cursor"), standby("mock")]),
  );
  expect(core.agent(a.block(usageLimit())).provider).toBe("mock");
  expect(logged(core, a, "notice").map(({ message }) => message)).toEqual([
    expect.stringMatching(/^gone .* no longer in config/),
    expect.stringMatching(/^cursor .* --max-tokens/),
  ]);
});

test("the old provider's pane is closed", () => {
  const core = new Core();
  const a = addPane(core, working(core, onClaude({ host: "tmux" }))).block(usageLimit());
  expect([paneOf(core, a).closing, core.agent(a).host]).toEqual([true, "headless"]);
});

test("the session that was given up is known only by its id, can't be resumed, and is deleted with the agent", () => {
  const core = new Core();
  const a = working(core, onClaude({ settings: { gc: "immediate" } }))
    .block(usageLimit())
    .exit();
  const { path } = core.completeTurn(a);
  const { agents } = core.store;
  const id = core.turn(a).fallbacks[0].agent_id;
  expect(agents.withIdPrefix(id)).toMatchObject([
    { path, provider: "claude", session_id: a.progress.sessionId, status: "ended" },
  ]);
  expect([agents.at(path).id, ...agents.list({}).map((one) => one.id)]).toEqual([a.id, a.id]);
  expect(refusalOf(() => core.resume(id, { recover: true }))).toMatchObject({ code: "invalid_state" });
  expect(core.store.nodes.idsEndedBy(core.now)).toEqual([a.id]);
  core.dispatch({ type: "DeletionRequested", ids: [a.id], from: 0, retention: null });
  expect(agents.find(id)).toBeNull();
});

test("a key's retry may bring a fallback", () => {
  const core = new Core();
  const a = working(core, { key: "k" }).block(usageLimit()).exit();
  core.start({ key: "k", namedLimits: { fallback: ["codex"], standbys: [standby("codex")] } });
  expect(core.agent(core.working(a).block(usageLimit())).provider).toBe("codex");
});

test("after all have given up, a key's retry goes on in the last one's session, and has the first to fall back to", () => {
  const core = new Core();
  const a = working(core, onClaude({ key: "k" }))
    .block(usageLimit())
    .exit();
  const last = core.working(a).block(usageLimit()).exit();
  core.start(onClaude({ key: "k" }));
  expect(core.runner(a).progress.resumedId).toBe(last.progress.sessionId);
  expect(core.agent(core.working(a).block(usageLimit())).provider).toBe("claude");
});

test("a request that one provider never took reaches the next once, also after a retry", () => {
  const core = new Core();
  const a = core.runner(core.start(onClaude({ prompt: "plum" }))).look();
  a.report({ type: "undelivered", messageId: a.unacknowledged[0].id }).block(LOGIN).exit();
  core.runner(a).fail(OVERLOAD).exit();
  core.advance(MINUTE);
  expect(promptOf(core, a)).toBe("plum");
});
