import { expect, test } from "vitest";
import { Core } from "../support/core.js";
import { idle, idleInPane, logged, promptOf, typeInPane, unread, working } from "../support/examples.js";

const session = (id: string) => ({ type: "session", id, model: "m" }) as const;

test("delivery is not_sent, then unknown from just before the prompt leaves, then confirmed", () => {
  const core = new Core();
  const a = core.runner(core.start());
  const state = () => [core.turn(a).delivery, core.agent(a).status];
  expect(state()).toEqual(["not_sent", "starting"]);
  a.look();
  expect(state()).toEqual(["unknown", "starting"]);
  a.acknowledge();
  expect(state()).toEqual(["confirmed", "working"]);
  expect(logged(core, a, "delivery")).toEqual([{ delivery: "unknown" }, { delivery: "confirmed" }]);
});

test("a session becomes the agent's only when it has taken a prompt", () => {
  const core = new Core();
  const a = core.runner(core.start()).look().report(session("s1"));
  expect(core.agent(a).session_id).toBeNull();
  expect(core.agent(a.acknowledge())).toMatchObject({ session_id: "s1", reported_model: "m" });
  expect(logged(core, a, "session")).toEqual([{ session_id: "s1", model: "m" }]);
});

test("continuity is new for a first turn, and verified when the provider opens the same session again", () => {
  const core = new Core();
  const a = idle(core);
  core.resume(a);
  core.working(a);
  expect(core.store.turns.allOf(a.id).map(({ continuity }) => continuity)).toEqual(["new", "verified"]);
});

test("it is forked for a fork's first turn alone", () => {
  const core = new Core();
  const fork = idle(core, { source: core.agent(idle(core)), origin: { session_id: "copy", forked_session_id: "s1" } });
  core.resume(fork);
  core.working(fork);
  expect(core.store.turns.allOf(fork.id).map(({ continuity }) => continuity)).toEqual(["forked", "verified"]);
});

test("a provider that opens another session than it was asked to fails the turn", () => {
  const core = new Core();
  const a = idle(core);
  const expected = core.agent(a).session_id;
  core.resume(a);
  core.runner(a).look().report(session("other"));
  expect(core.turn(a).error).toMatchObject({ code: "continuity_unverified", details: { expected, got: "other" } });
  expect(core.agent(a).session_id).toBe(expected);
});

test("the agent follows a provider that moves to another session during the turn", () => {
  const core = new Core();
  const a = idle(core);
  core.resume(a);
  core.working(a).report(session("next"));
  expect([core.turn(a).status, core.agent(a).session_id]).toEqual(["running", "next"]);
});

test("a person at the pane may begin another conversation", () => {
  const core = new Core();
  const a = idleInPane(core);
  typeInPane(core, a);
  core.runner(a).report(session("other")).acknowledge();
  expect([core.turn(a).continuity, core.agent(a).session_id]).toEqual(["new", "other"]);
});

test("a prompt that the provider gives back counts as not sent", () => {
  const core = new Core();
  const a = core.runner(core.start()).look();
  a.report({ type: "undelivered", messageId: a.unacknowledged[0].id });
  expect(core.turn(a).delivery).toBe("not_sent");
});

test("a message that the provider gives back goes to the next turn", () => {
  const core = new Core();
  const a = working(core);
  core.send(a, "also", { steer: true });
  a.look().report({ type: "undelivered", messageId: a.unacknowledged.shift().id });
  expect([a.look().unacknowledged, core.turn(a).delivery]).toEqual([[], "confirmed"]);
  expect(promptOf(core, a.complete().exit())).toBe("[message from main]\nalso");
});

test("one that it neither took nor gave back stays unknown, and is never sent twice", () => {
  const core = new Core();
  const a = working(core);
  core.send(a, "also", { steer: true });
  a.look().complete().exit();
  expect(logged(core, a, "mail").map(({ state }) => state)).toEqual(["pending", "sent", "unknown"]);
  expect([core.agent(a).status, unread(core, a)]).toEqual(["idle", []]);
});
