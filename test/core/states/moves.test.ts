import { expect, test } from "vitest";
import { RUN_STATUSES } from "../../../src/contract/run.js";
import { AGENT_STATUSES, TURN_STATUSES } from "../../../src/contract/vocabulary.js";
import { AGENT_MOVES, moveAgent } from "../../../src/core/states/agent.js";
import { moveRun, RUN_MOVES } from "../../../src/core/states/run.js";
import { moveTurn, TURN_MOVES } from "../../../src/core/states/turn.js";
import { Core } from "../support/core.js";
import { dump, idle, logged, MINUTE, working } from "../support/examples.js";

/** What a move needs of a transaction. */
const txOf = ({ store, now }: Core) => ({ store, now });

test.each([
  ["turn", TURN_MOVES, "queued", TURN_STATUSES],
  ["agent", AGENT_MOVES, "idle", AGENT_STATUSES],
  ["run", RUN_MOVES, "queued", RUN_STATUSES],
])("each status of a %s in the contract can be reached, and no other", (_, moves, first, all) => {
  const reached = new Set([first]);
  for (const status of reached)
    for (const { from, to } of Object.values(moves)) if (from.includes(status)) reached.add(to);
  expect([...reached].sort()).toEqual([...all].sort());
});

test.each(Object.keys(TURN_MOVES))("%s can't move a turn that has settled", (move) => {
  const core = new Core();
  const turn = core.turn(idle(core));
  expect(() => moveTurn(txOf(core), turn, move)).toThrow("Illegal move");
});

test("a move goes by the turn's status in the store, not by that of a row read earlier", () => {
  const core = new Core();
  const a = working(core);
  const stale = core.turn(a);
  core.kill(a);
  expect(() => moveTurn(txOf(core), stale, "Completed")).toThrow("is killed, and Completed needs");
});

test("a move returns the turn as it is now, and leaves the row that was passed", () => {
  const core = new Core();
  const a = working(core);
  const before = core.turn(a);
  expect(moveTurn(txOf(core), before, "InputNeeded", { text: "so far" })).toEqual(core.turn(a));
  expect(core.turn(a)).toMatchObject({ status: "blocked", text: "so far" });
  expect(before).toMatchObject({ status: "running", text: null });
});

test("an agent follows its turn, and each change of its status is logged once", () => {
  const core = new Core();
  const a = working(core).ask();
  core.answer(a, { text: "SQLite" });
  a.look().complete().exit();
  core.advance(5 * MINUTE);
  core.advance(10 * MINUTE);
  core.resume(a);
  expect(logged(core, a, "status").map(({ status }) => status)).toEqual([
    ...["queued", "starting", "working", "blocked", "queued", "working"],
    ...["idle", "parked", "ended", "queued", "starting"],
  ]);
});

test("a move to the status that an agent has already logs nothing", () => {
  const core = new Core();
  const a = working(core);
  const before = dump(core);
  moveAgent(txOf(core), a.id, "TurnUnderWay");
  expect(dump(core)).toBe(before);
});

test("a new status clears the activity, the exit reason and the time of collection", () => {
  const core = new Core();
  const a = working(core).report({ type: "activity", activity: "writing" }).complete().exit();
  expect(core.agent(a).activity).toBeNull();
  core.resume(a);
  expect(core.agent(a).gc_at).toBeNull();
  core.kill(a);
  core.resume(a, { recover: true });
  expect(core.agent(a).exit_reason).toBeNull();
});

test("an agent at work can't be parked", () => {
  const core = new Core();
  const { id } = working(core, { name: "a" });
  expect(() => moveAgent(txOf(core), id, "Parked")).toThrow("Illegal move: a is working, and Parked needs idle.");
});

test("a run that is under way can pause, but can't be resumed", () => {
  const core = new Core();
  core.startRun();
  const [{ id }] = core.store.runs.supervised();
  expect(() => moveRun(txOf(core), id, "Resumed")).toThrow("is running, and Resumed needs");
  expect(moveRun(txOf(core), id, "Paused").status).toBe("paused");
});
