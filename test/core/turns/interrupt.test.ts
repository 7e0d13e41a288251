import { expect, test } from "vitest";
import { unheardInterrupts } from "../../../src/core/turns/interrupt.js";
import { Core } from "../support/core.js";
import { effects, idle, promptOf, statuses, unread, working } from "../support/examples.js";

test("a provider at work is asked to stop, and the turn ends when it has", () => {
  const core = new Core();
  const a = working(core);
  const { session_id } = core.agent(a);
  core.interrupt(a);
  expect([core.turn(a).status, effects(core, "WakeRunners").length]).toEqual(["running", 1]);
  a.look();
  expect(unheardInterrupts(core.store, core.turn(a))).toEqual([]);
  a.stop();
  expect(core.turn(a)).toMatchObject({
    status: "interrupted",
    native_status: "interrupted",
    error: { code: "agent_stopped" },
  });
  expect(core.agent(a)).toMatchObject({ status: "idle", session_id });
});

test("a provider that ignores it leaves the native status unknown", () => {
  const core = new Core();
  const a = working(core);
  core.interrupt(a);
  a.look().end({ type: "ProviderStopped", toRestart: false, acknowledged: false });
  expect(core.turn(a)).toMatchObject({ status: "interrupted", native_status: "unknown" });
});

test("it drops a question, and a turn that is still in the queue", () => {
  const core = new Core({ max_live: 1 });
  const asker = working(core).ask();
  working(core);
  const queued = core.start();
  for (const agent of [asker, queued]) core.interrupt(agent);
  expect(core.turn(asker)).toMatchObject({ status: "interrupted", blocked: null });
  expect(core.turn(queued)).toMatchObject({ status: "interrupted", blocked: null, delivery: "not_sent" });
  expect(statuses(core, asker, queued)).toEqual(["idle", "idle"]);
  expect(asker.rows).toBeNull();
  expect(() => core.answer(asker, { text: "yes" })).toThrow("not waiting for an answer");
});

test("a turn whose prompt has not left yet ends at once, and the prompt is never sent", () => {
  const core = new Core();
  const a = core.runner(core.start());
  core.interrupt(a);
  expect(core.turn(a)).toMatchObject({ status: "interrupted", delivery: "not_sent" });
  expect(a.look().unacknowledged).toEqual([]);
});

test("a turn that completes first stays completed, and the next is not interrupted in its place", () => {
  const core = new Core();
  const a = working(core);
  core.interrupt(a);
  a.complete().exit();
  core.interrupt(a);
  expect(core.turn(a).status).toBe("completed");
  core.resume(a);
  expect(core.working(a).stopping).toBeNull();
});

test("messages that were waiting start the next turn", () => {
  const core = new Core();
  const a = working(core);
  core.send(a, "Check the tests too");
  core.interrupt(a);
  a.look().stop().exit();
  expect(promptOf(core, a)).toBe("[message from main]\nCheck the tests too");
});

test("a message that had started the turn is kept, and goes with any other that waits", () => {
  const core = new Core();
  const a = idle(core);
  core.send(a, "first");
  core.interrupt(a);
  expect([core.agent(a).status, unread(core, a)]).toEqual(["idle", ["first"]]);
  core.send(a, "second");
  core.send(a, "third");
  core.interrupt(a);
  expect(promptOf(core, a)).toMatch(/first.*second.*third/s);
});
