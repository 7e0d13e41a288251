import { expect, test } from "vitest";
import { blockedOn } from "../../../src/contract/session.js";
import { agentsAsReached, asReached, newestReached } from "../../../src/core/keys/replay.js";
import { Core, idOf, refusalOf } from "../support/core.js";

const ENDS = { settings: { gc: "immediate" } };

/** A run, and a function that fails its command and resumes it. */
function runToRepeat() {
  const core = new Core();
  const { run } = core.startRun();
  const repeat = () => {
    core.exitCommand(run, 1);
    core.resumeRun(run);
  };
  return { core, as: run, caller: core.caller(run), repeat };
}

test("a finished step is replayed, and one that was cut goes on in its agent", () => {
  const { core, as, repeat } = runToRepeat();
  const [done, cut] = [core.idleAgent({ as, name: "done" }), core.start({ as, name: "cut" })];
  core.working(cut);
  repeat();
  expect(core.start({ as, name: "done" })).toMatchObject({ replayed: true, turn: { agent_id: done.id } });
  expect(core.start({ as, name: "cut" })).toMatchObject({ replayed: false, turn: { agent_id: idOf(cut), number: 2 } });
  expect(core.promptOf(cut)).toContain("interrupted");
});

test("a wait sees the turn that it saw the first time, and any other caller the newest", () => {
  const { core, as, caller, repeat } = runToRepeat();
  const agent = core.start({ as, name: "a" });
  const steps = [
    () => core.start({ as, name: "a" }),
    () => core.send(agent, "x", { as }),
    () => core.resume(agent, { as }),
  ];
  core.completeTurn(agent, "one");
  steps[1]();
  core.completeTurn(agent, "two");
  core.completeTurn(steps[2](), "three");
  repeat();
  const seen = steps.map((step) => [step().replayed, newestReached(core.store, caller, idOf(agent)).text]);
  expect(seen).toEqual([
    [true, "one"],
    [true, "two"],
    [true, "three"],
  ]);
  repeat();
  steps[0]();
  expect(newestReached(core.store, core.caller(), idOf(agent)).text).toBe("three");
});

test("a question is seen as a question again, until its answer is replayed", () => {
  const { core, as, caller, repeat } = runToRepeat();
  const agent = core.start({ as, name: "a" });
  for (const message of ["First?", "Second?"])
    core.answer(core.blockTurn(agent, blockedOn("question", message)), { as, text: "yes" });
  core.completeTurn(agent);
  repeat();
  const seen = ({ turn }) => asReached(core.store, caller, turn);
  expect(seen(core.start({ as, name: "a" }))).toMatchObject({
    status: "blocked",
    text: null,
    blocked: { message: "First?" },
  });
  expect(seen(core.answer(agent, { as, text: "yes" })).blocked.message).toBe("Second?");
  expect(seen(core.answer(agent, { as, text: "yes" })).status).toBe("completed");
});

test.each(["interrupted", "lost"])("a turn that was %s after its answer gets the answer again", (status) => {
  const { core, as, repeat } = runToRepeat();
  const agent = core.blockTurn(core.start({ as, name: "a" }));
  core.answer(agent, { as, text: "Postgres" });
  const runner = core.working(agent);
  if (status === "lost") runner.exit();
  repeat();
  expect(core.turn(agent).status).toBe(status);
  expect(core.start({ as, name: "a" }).replayed).toBe(true);
  expect(core.answer(agent, { as, text: "Postgres" }).turn.number).toBe(2);
  expect(core.promptOf(agent)).toMatch(/interrupted.*Postgres/s);
  core.completeTurn(agent);
  expect(core.store.keys.summariesOf(as.id)).toMatchObject([{ status: "completed" }, { status: "completed" }]);
});

test("a failure that the command itself recovered from is replayed as a failure", () => {
  const { core, as, repeat } = runToRepeat();
  const agent = core.failTurn(core.start({ as, name: "a" }));
  core.completeTurn(core.resume(agent, { as, recover: true }), "saved");
  repeat();
  expect(core.start({ as, name: "a" })).toMatchObject({ replayed: true, turn: { status: "failed" } });
  expect(core.resume(agent, { as, recover: true })).toMatchObject({ replayed: true, turn: { text: "saved" } });
});

test("a run that failed on a question goes on once a person has answered it", () => {
  const { core, as } = runToRepeat();
  const agent = core.blockTurn(core.start({ as, name: "a" }));
  core.exitCommand(as, 9);
  core.answer(agent, { text: "yes" });
  core.completeTurn(agent, "shipped");
  core.resumeRun(as);
  expect(core.start({ as, name: "a" })).toMatchObject({ replayed: true, turn: { text: "shipped" } });
});

test("a path or a pattern means the agents that it meant at that step", () => {
  const { core, as, caller, repeat } = runToRepeat();
  const [a1, b, a2] = ["a", "b", "a"].map((name) => core.idleAgent({ ...ENDS, as, name }));
  repeat();
  const meant = () => agentsAsReached(core.store, caller, [a2, b]).map(idOf);
  // A command may skip the steps that it knows to be done.
  expect(meant()).toEqual([a2.id, b.id]);
  const afterEachStep = ["a", "b", "a"].map((name) => core.start({ as, name }) && meant());
  expect(afterEachStep).toEqual([[a1.id], [a1.id, b.id], [a2.id, b.id]]);
});

test("a changed step takes the path of its old agent, but not of one that this execution has come to", () => {
  const { core, as, repeat } = runToRepeat();
  const [changed] = ["a", "b"].map((name) => core.idleAgent({ as, name }));
  repeat();
  expect(core.start({ as, name: "a", step: ["better"] }).replayed).toBe(false);
  expect(core.agent(changed).exit_reason).toBe("reaped");
  core.start({ as, name: "b" });
  expect(refusalOf(() => core.start({ as, name: "b", step: ["other"] })).code).toBe("path_in_use");
});
