import { expect, test } from "vitest";
import { Core, idOf } from "../support/core.js";

const KILL = { do: "kill", why: "" };

/** Five members with one slot, of which one transaction has killed two. */
function halfKilled() {
  const core = new Core({ max_live: 1 }, 2);
  const members = core.fanOut("job", 5, { key: "k" });
  core.dispatch({ type: "TaskRequested", task: KILL, nodes: members.map((member) => core.agent(member)) });
  return { core, members };
}

test("a kill of many takes several transactions, and none of them starts meanwhile", () => {
  const { core, members } = halfKilled();
  const { job } = core;
  expect(core.turnStatuses(members)).toEqual(["killed", "killed", "queued", "queued", "queued"]);
  expect([1, 2].map(() => core.dispatch({ type: "BacklogContinued", job }).more)).toEqual([true, false]);
  expect([core.turnStatuses(members), core.starting.length]).toEqual([Array(5).fill("killed"), 1]);
});

test("the alarm finishes a kill whose caller has died", () => {
  const { core } = halfKilled();
  core.advance(60_000);
  expect(core.liveAgents()).toEqual({});
});

test("a new agent takes the path and the slot of one that the kill has yet to reach, and outlives the kill", () => {
  const { core, members } = halfKilled();
  core.start({ name: "job/4" });
  expect(core.agent(members[4]).exit_reason).toBe("killed");
  core.tick();
  expect(core.liveAgents()).toEqual({ "job/4": "starting" });
});

test("a key doesn't join a turn that the kill has yet to reach", () => {
  const { core, members } = halfKilled();
  expect(core.start({ key: "k[4]" })).toMatchObject({
    replayed: false,
    turn: { agent_id: idOf(members[4]), number: 2 },
  });
  core.tick();
  expect(core.liveAgents()).toEqual({ "job/4": "starting" });
});

test.each<[string, (core: Core, parent) => unknown]>([
  ["is killed", (core, parent) => core.kill(parent)],
  ["fails", (core, parent) => core.failTurn(parent)],
  ["is lost", (core, parent) => core.working(parent).exit()],
])("when an agent %s its descendants and runs are stopped, wherever they are, unless detached", (_how, end) => {
  const core = new Core();
  const parent = core.start({ name: "team/parent" });
  const grandchild = core.start({ path: "grandchild", as: core.start({ as: parent, path: "far/child" }) });
  core.start({ path: "kept", as: core.start({ as: parent, name: "free", detached: true }) });
  const [owned, detached] = [false, true].map((detach) => core.startRun({ as: parent, detach }).run);
  end(core, parent);
  expect(Object.keys(core.liveAgents()).sort()).toEqual(["kept", "team/free"]);
  expect([core.run(owned).status, core.run(detached).status]).toEqual(["stopped", "running"]);
  expect(core.turn(grandchild).error.message).toBe("grandchild was killed because far/child ended.");
});

test("a kill returns the live descendants, for its caller to wait for", () => {
  const core = new Core();
  const parent = core.start();
  const child = core.start({ as: parent });
  expect(core.dispatch({ type: "TaskRequested", task: KILL, nodes: [core.agent(parent)] })).toContain(idOf(child));
});

test("calling off a turn leaves its agent idle, or frees its path if it never began", () => {
  const core = new Core({ max_live: 1 });
  const earlier = core.idleAgent({ name: "earlier" });
  const agents = [core.start({ name: "begun" }), core.start({ name: "queued" }), core.resume(earlier)];
  core.working(agents[0]);
  core.dispatch({ type: "TaskRequested", task: { do: "call_off" }, nodes: agents.map((agent) => core.agent(agent)) });
  core.stopRunners();
  expect([core.turnStatuses(agents), core.liveAgents()]).toEqual([
    Array(3).fill("interrupted"),
    { begun: "idle", earlier: "idle" },
  ]);
});

test("what a longer list left at a path is marked as superseded, until it has another turn", () => {
  const core = new Core();
  const agent = core.completeTurn(core.fanOut("job", 1)[0]);
  core.dispatch({ type: "TaskRequested", task: { do: "supersede" }, nodes: [agent] });
  expect([core.turn(agent).superseded, core.resume(agent).turn.superseded]).toEqual([true, false]);
});

test("a turn that a caller has given it meanwhile is not superseded", () => {
  const core = new Core();
  const agent = core.completeTurn(core.fanOut("job", 1)[0]);
  core.resume(agent);
  core.dispatch({ type: "TaskRequested", task: { do: "supersede" }, nodes: [agent] });
  expect(core.turn(agent)).toMatchObject({ number: 2, superseded: false });
});
