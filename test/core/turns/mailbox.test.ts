import { describe, expect, test } from "vitest";
import { Core, ENVIRONMENT } from "../support/core.js";
import {
  APPROVAL,
  addPane,
  FAILURE,
  HOUR,
  idle,
  logged,
  promptOf,
  typeInPane,
  unread,
  waitFor,
  working,
} from "../support/examples.js";
import type { Runner } from "../support/runner.js";

/** A parent in the middle of its turn, and its child `child`. */
function family() {
  const core = new Core();
  const parent = working(core, { name: "parent" });
  return { core, parent, child: working(core, { as: parent, name: "child" }) };
}

const receive = (core: Core, reader: Runner, turn) =>
  core.dispatch({ type: "ReportsReceived", caller: core.caller(reader), turns: [turn] });

describe("mail", () => {
  test("opens a busy agent's next turn, all of it in order, under its senders' names", () => {
    const core = new Core();
    const [reader, writer] = [working(core), idle(core, { name: "team/writer" })];
    core.send(reader, "one", { as: writer });
    core.send(reader, "two");
    expect(reader.look().unacknowledged).toEqual([]);
    reader.complete().exit();
    expect(core.turn(reader)).toMatchObject({ number: 2, origin: "mail" });
    expect(promptOf(core, reader)).toBe("[message from /team/writer]\none\n\n[message from main]\ntwo");
  });

  test("can be followed by its events", () => {
    const core = new Core();
    const reader = idle(core);
    const { id } = core.send(reader, "hello");
    core.working(reader);
    expect(logged(core, reader, "mail")).toEqual(
      ["pending", "sent", "confirmed"].map((state) => ({ id, from: "main", state })),
    );
  });

  test("that is raw has a turn to itself, and no line about its sender", () => {
    const core = new Core();
    const reader = working(core);
    for (const text of ["before", "/compact", "after"]) {
      const letter = { to: core.agent(reader), text, raw: text.startsWith("/"), steer: false, key: null, env: {} };
      core.dispatch({ type: "MailSent", caller: core.caller(), ...letter, reopening: { environment: ENVIRONMENT } });
    }
    reader.complete().exit();
    expect([1, 2, 3].map(() => core.working(reader).complete().exit().taken[0])).toMatchObject([
      { text: "[message from main]\nbefore", raw: false },
      { text: "/compact", raw: true },
      { text: "[message from main]\nafter", raw: false },
    ]);
  });

  test("outlasts a reader that ends badly, and comes after its recovery", () => {
    const core = new Core();
    const reader = working(core);
    core.send(reader, "kept");
    core.resume(reader.exit(), { recover: true });
    core.working(reader).complete().exit();
    expect(promptOf(core, reader)).toBe("[message from main]\nkept");
  });

  test("starts a turn that has the last one's --on-limit, but not its check", () => {
    const core = new Core();
    const reader = idle(core, { options: { on_limit: "wait", check: "true" } });
    core.send(reader, "hello");
    expect(core.turn(reader).options).toMatchObject({ on_limit: "wait", check: null });
  });

  test("starts no turn for an agent of a run that is halting", () => {
    const core = new Core();
    core.startRun();
    core.claim();
    const [run] = core.store.runs.supervised();
    const reader = working(core, { as: run });
    core.send(reader, "more");
    core.haltRun(run, "Paused");
    expect([core.turn(reader.complete()).number, unread(core, reader)]).toEqual([1, ["more"]]);
  });

  test("to the root caller is dropped after a day, when more comes", () => {
    const core = new Core();
    const writer = idle(core, { settings: { gc: "never" } });
    core.send(undefined, "old", { as: writer });
    core.now += 24 * HOUR + 1;
    core.send(undefined, "new", { as: writer });
    expect(core.store.inputs.unreadByRoot(0)).toMatchObject([{ text: "new" }]);
  });
});

describe("a child's outcome", () => {
  test("wakes an idle parent, once", () => {
    const { core, parent, child } = family();
    parent.complete().exit();
    child.complete("found it").exit();
    expect(promptOf(core, parent)).toBe("[notice from /child]\nTurn 1 of /child completed:\nfound it");
    core.runner(parent).complete().exit();
    expect([core.turn(parent).number, core.agent(parent).status]).toEqual([2, "idle"]);
  });

  test.each<[string, (child: Runner) => unknown, RegExp]>([
    ["a failure", (child) => child.fail(FAILURE), /^Turn 1 of \/child ended as failed \(agent_failed\): no luck$/],
    ["a lost turn", (child) => child.exit(), /^Turn 1 of \/child ended as lost \(agent_lost\)/],
    [
      "a question",
      (child) => child.ask(),
      /is blocked \(question\): Which database\?\nOptions: Postgres, SQLite\n.*answer \/child ANSWER/,
    ],
    [
      "an approval",
      (child) => child.ask(APPROVAL),
      /^Turn 1 of \/child is blocked \(permission\).*make.*answer \/child --allow/s,
    ],
  ])("tells of %s", (_, act, notice) => {
    const { core, parent, child } = family();
    act(child);
    expect(unread(core, parent)).toEqual([expect.stringMatching(notice)]);
  });

  test("holds 8,000 characters of the answer, and says where the rest is", () => {
    const { core, parent, child } = family();
    child.complete("x".repeat(8000)).exit();
    core.resume(child);
    core.working(child).complete("x".repeat(20_000));
    const [whole, cut] = unread(core, parent);
    expect(whole).toMatch(/\nx{8000}$/);
    expect(cut).toMatch(/orcr agent wait \/child --turn 2$/);
    expect(cut.length).toBeLessThan(8200);
  });

  test("gets into a full mailbox", () => {
    const { core, parent, child } = family();
    core.send(parent, "x".repeat(100_000));
    expect(core.send(parent, "x")).toBeNull();
    child.complete();
    expect(core.store.inputs.unread(parent.id)).toMatchObject([{ kind: "mail" }, { kind: "notice" }]);
  });

  test("is not told if it was killed", () => {
    const { core, parent, child } = family();
    core.kill(child);
    expect(unread(core, parent)).toEqual([]);
  });

  test("is not told if a person typed the turn", () => {
    const { core, parent, child } = family();
    receive(core, parent, core.turn(addPane(core, child).complete().exit()));
    typeInPane(core, child);
    core.working(child).complete();
    expect(unread(core, parent)).toEqual([]);
  });

  test("doesn't revive a parent that has ended", () => {
    const core = new Core();
    const parent = working(core);
    const child = working(core, { as: parent, detached: true });
    core.kill(parent);
    child.complete();
    expect([core.agent(parent).status, unread(core, parent)]).toEqual(["ended", []]);
  });

  test("is told if someone interrupted it", () => {
    const { core, parent, child } = family();
    parent.complete().exit();
    core.interrupt(child);
    child.look().stop();
    expect(promptOf(core, parent)).toContain("Turn 1 of /child ended as interrupted");
  });

  test.each(["parent", "child"])(
    "doesn't restart a parent that was interrupted with it, when the %s stops first",
    (first) => {
      const { core, parent, child } = family();
      for (const agent of [parent, child]) core.interrupt(agent);
      for (const agent of first === "parent" ? [parent, child] : [child, parent]) agent.look().stop().exit();
      expect([core.agent(parent).status, core.turn(parent).number, unread(core, parent)]).toEqual(["idle", 1, []]);
    },
  );

  test("is not told again once the parent has it from a verb, but is if someone else has", () => {
    const { core, parent, child } = family();
    receive(core, undefined, core.turn(child.complete()));
    expect(unread(core, parent)).toHaveLength(1);
    receive(core, parent, core.turn(child));
    expect(unread(core, parent)).toEqual([]);
  });

  test("is not told again if the child was killed after the report that the parent has", () => {
    const { core, parent, child } = family();
    const question = core.turn(child.ask());
    core.kill(child);
    receive(core, parent, question);
    expect(unread(core, parent)).toEqual([]);
  });

  test("is told when the parent has had only an earlier report of that turn", () => {
    const { core, parent, child } = family();
    const question = core.turn(child.ask());
    core.answer(child, { text: "yes" });
    child.look().complete("yes");
    receive(core, parent, question);
    expect(unread(core, parent)).toEqual(["Turn 1 of /child completed:\nyes"]);
  });

  test.each([
    ["and then wakes it", false, 2],
    ["and doesn't come if the verb reported it", true, 1],
  ])("is kept back while an idle parent's verb waits for it, %s", (_, reported, turns) => {
    const { core, parent, child } = family();
    const endWait = waitFor(core, parent.complete().exit(), [child]);
    child.complete();
    expect(core.agent(parent).status).toBe("idle");
    if (reported) receive(core, parent, core.turn(child));
    endWait();
    expect(core.turn(parent).number).toBe(turns);
  });

  test("is told although a verb that the parent's last turn left behind still waits for it", () => {
    const { core, parent, child } = family();
    waitFor(core, parent, [child]);
    parent.complete().exit();
    child.complete();
    expect(promptOf(core, parent)).toContain("Turn 1 of /child completed");
  });
});
