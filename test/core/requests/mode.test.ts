import { expect, test } from "vitest";
import { planModeChange } from "../../../src/core/requests/mode.js";
import { Core, idOf, refusalOf } from "../support/core.js";

function setMode(core: Core, agent, permissions, as = undefined) {
  const change = { caller: core.caller(as), permissions, named: new Set([idOf(agent)]) };
  return core.dispatch({ type: "ModeChanged", change, ids: planModeChange(core, change) });
}

const modes = (core: Core, ...agents) => agents.map((agent) => core.agent(agent).settings.permissions);
const chosen = (permissions) => ({ permissions, own_permissions: permissions });

test("a mode reaches all descendants, the ended too, and is logged", () => {
  const core = new Core();
  const parent = core.start({ name: "parent" });
  const child = core.start({ as: parent, name: "child", detached: true });
  const ended = core.failTurn(core.start({ as: child }));
  const stranger = core.start();
  expect(setMode(core, parent, "read_only")).toMatchObject({
    live: [{ path: "parent" }, { path: "child" }],
    warnings: [],
  });
  expect(modes(core, parent, child, ended, stranger)).toEqual(["read_only", "read_only", "read_only", "bypass"]);
  expect(core.store.events.ofAgent(idOf(child)).at(-1)).toMatchObject({
    type: "mode",
    data: { permissions: "read_only" },
  });
});

test("an agent gets no more than its parent has, with a warning", () => {
  const core = new Core();
  const child = core.start({ name: "child", as: core.start({ settings: { permissions: "edit" } }) });
  expect(setMode(core, child, "bypass").warnings).toEqual(["child got only edit, which is all that its parent has."]);
  expect(modes(core, child)).toEqual(["edit"]);
});

test("a descendant gets no more than was chosen for it, until it is named", () => {
  const core = new Core();
  const lead = core.start();
  const [follower, reviewer, planner] = [{}, chosen("read_only"), chosen("plan")].map((settings) =>
    core.start({ as: lead, settings }),
  );
  const after = (agent, permissions) => {
    setMode(core, agent, permissions);
    return modes(core, lead, follower, reviewer, planner);
  };
  expect(after(lead, "edit")).toEqual(["edit", "edit", "read_only", "plan"]);
  expect(after(lead, "plan")).toEqual(["plan", "plan", "plan", "plan"]);
  expect(after(lead, "bypass")).toEqual(["bypass", "bypass", "read_only", "plan"]);
  expect(after(reviewer, "edit")).toEqual(["bypass", "bypass", "edit", "plan"]);
  expect(after(lead, "bypass")).toEqual(["bypass", "bypass", "edit", "plan"]);
});

test("a runner is woken for a new mode, and is outdated until its provider has that mode", () => {
  const core = new Core();
  const agent = core.start();
  const { attemptId } = core.working(agent);
  const isOutdatedAfter = (permissions) => {
    core.dispatch({ type: "PermissionsApplied", attemptId, permissions });
    return core.store.attempts.get(attemptId).outdated;
  };
  setMode(core, agent, "bypass");
  expect(core.effects).not.toContainEqual({ type: "WakeRunners" });
  setMode(core, agent, "plan");
  expect(core.effects).toContainEqual({ type: "WakeRunners" });
  expect([isOutdatedAfter("read_only"), isOutdatedAfter("plan")]).toEqual([true, false]);
});

test("nothing changes if one of the agents can't have the mode, and such an agent can't come back", () => {
  const core = new Core({ providers: { other: { acp: ["other"] } } });
  const parent = core.start();
  const child = core.start({ as: parent, provider: "other" });
  expect(refusalOf(() => setMode(core, parent, "read_only")).code).toBe("unsupported");
  expect(modes(core, parent, child)).toEqual(["bypass", "bypass"]);
  core.kill(child);
  setMode(core, parent, "read_only");
  expect(refusalOf(() => core.resume(child, { recover: true })).code).toBe("unsupported");
});

test("an agent below bypass can lower its child, but not raise itself or change a stronger agent", () => {
  const core = new Core();
  const [weak, strong] = [core.start({ settings: { permissions: "edit" } }), core.start()];
  expect(refusalOf(() => setMode(core, core.start({ as: weak }), "plan", weak))).toBe(null);
  expect(refusalOf(() => setMode(core, weak, "bypass", weak)).code).toBe("not_permitted");
  expect(refusalOf(() => setMode(core, strong, "plan", weak)).code).toBe("not_permitted");
});

test("a child that is started after the plan is among those still to change", () => {
  const core = new Core();
  const parent = core.start();
  const change = { caller: core.caller(), permissions: "plan", named: new Set([idOf(parent)]) };
  const ids = planModeChange(core, change);
  const late = core.start({ as: parent });
  expect(core.dispatch({ type: "ModeChanged", change, ids }).below).toContain(idOf(late));
});
