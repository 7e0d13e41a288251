import { expect, test } from "vitest";
import { Core, SECRET } from "../support/core.js";
import { dump, HOUR, idle, LOGIN, MINUTE, promptOf, standby, usageLimit, working } from "../support/examples.js";

/** One turn meets a limit while these are queued behind it. */
function limitMetBefore(orders, resetIn: number | null = HOUR) {
  const core = new Core({ max_live: 1 });
  const first = working(core, { provider: "claude" });
  const queued = orders.map((order) => core.start({ provider: "claude", ...order }));
  first.block(usageLimit(resetIn && core.now + resetIn)).exit();
  return { core, first, queued };
}

test("the turns that were queued fail unsent, wait or fall back, and none starts on that account", () => {
  const orders = [
    {},
    { prompt: "plum", options: { on_limit: "wait" } },
    { settings: { standbys: [standby("codex")] } },
  ];
  const { core, queued } = limitMetBefore(orders);
  const resets_at = new Date(core.now + HOUR).toISOString();
  expect(queued.map((one) => core.turn(one))).toMatchObject([
    {
      status: "blocked",
      delivery: "not_sent",
      native_status: "unknown",
      error: { code: "rate_limited", details: { resets_at } },
    },
    { status: "queued", delivery: "not_sent", not_before: core.now + HOUR, limit_waits: 1 },
    { status: "running", fallbacks: [{ provider: "claude", code: "rate_limited" }] },
  ]);
  expect(core.turn(queued[0]).error.hint).toContain("the whole request");
  expect([core.starting.length, promptOf(core, queued[2])]).toEqual([1, "go"]);
  core.completeTurn(queued[2]);
  core.advance(HOUR);
  expect(promptOf(core, queued[1])).toBe("plum");
});

test("all the rest of a large fan-out is stopped, some in each transaction", () => {
  const core = new Core({}, 5);
  const [first, ...rest] = core.fanOut("t", 40, { rules: { concurrency: 1 } });
  core.working(first).block(usageLimit()).exit();
  expect(core.turnStatuses(rest)).toContain("queued");
  while (core.turnStatuses(rest).includes("queued")) core.advance(1000);
  expect(rest.map((one) => core.turn(one))).toMatchObject(Array(39).fill({ status: "blocked", delivery: "not_sent" }));
});

test.each([
  ["provider", { provider: "codex" }],
  ["model", { settings: { model: "haiku" } }],
  ["login", { settings: { provider_home: { CLAUDE_CONFIG_DIR: "/second" } } }],
  ["key", { environment: { inherited: { ANTHROPIC_API_KEY: "another" }, explicit: {} } }],
])("a turn with another %s still starts", (_, order) => {
  const { core, queued } = limitMetBefore([order]);
  expect(core.turnStatuses(queued)).toEqual(["running"]);
});

test("a fresh call, a message and an answer still try, but a child's notice doesn't", () => {
  const core = new Core();
  const [parent, other] = [idle(core), idle(core)];
  const child = working(core, { as: parent }).block(usageLimit()).exit();
  expect(core.turn(parent)).toMatchObject({ origin: "mail", status: "blocked", delivery: "not_sent" });
  core.send(other, "hello");
  core.answer(child, { text: "Go on" });
  expect(core.turnStatuses([core.start(), other, child])).toEqual(["running", "running", "running"]);
});

test("an answer to a request from after the limit lifts it, and one that was under way doesn't", () => {
  const core = new Core();
  const isKnown = () => core.store.quotas.anyLimited("mock", core.now);
  const underWay = working(core);
  core.advance(1);
  working(core).block(usageLimit(core.now + HOUR));
  underWay.complete();
  expect(isKnown()).toBe(true);
  core.advance(1);
  idle(core);
  expect(isKnown()).toBe(false);
});

test("with no reset time, one waiting turn finds out for all", () => {
  const WAIT = { options: { on_limit: "wait" } };
  const { core, queued } = limitMetBefore([WAIT, WAIT], null);
  core.advance(MINUTE);
  core.working(queued[0]).block(usageLimit()).exit();
  expect(core.turn(queued[1])).toMatchObject({
    limit_waits: 2,
    delivery: "not_sent",
    not_before: core.now + 2 * MINUTE,
  });
});

test("a limit that has lifted, and a bad login, stop no other turn", () => {
  const core = new Core({ max_live: 1 });
  const [first, second, third] = [working(core), core.start(), core.start()];
  first.block(usageLimit(core.now - 1)).exit();
  core.working(second).block(LOGIN);
  expect(core.turn(third).status).toBe("running");
});

test("windows are kept by name, and nothing of the account is stored but a digest", () => {
  const core = new Core();
  const window = (name, used_percent) => ({ name, used_percent, resets_at: null });
  working(core, { provider: "claude", environment: { inherited: { ANTHROPIC_API_KEY: SECRET }, explicit: {} } })
    .report({ type: "quota", windows: [window("day", 1), window("week", 2)] })
    .report({ type: "quota", windows: [window("day", 3)] })
    .block({ ...usageLimit(), message: SECRET });
  expect(JSON.parse(core.store.db.value("SELECT windows FROM quotas"))).toEqual([window("day", 3), window("week", 2)]);
  expect(dump(core)).not.toContain(SECRET);
});

test("a limited provider that is removed from config fails no other caller's transaction", () => {
  const core = new Core({ max_live: 1, providers: { gone: { extends: "codex" } } });
  working(core, { provider: "gone" }).block(usageLimit()).exit();
  const [other, queued] = [working(core), core.start({ provider: "gone" })];
  core.dispatch({ type: "ConfigRead", config: { max_live: 1 } });
  other.complete();
  expect(core.turnStatuses([other, queued])).toEqual(["completed", "running"]);
});
