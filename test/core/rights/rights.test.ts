import { expect, test } from "vitest";
import {
  loadsProject,
  requireMayGrant,
  requireMayRaw,
  requireMayStart,
  requireMayStop,
} from "../../../src/core/rights/rights.js";
import { Core, idOf, refusalOf } from "../support/core.js";

const OWN = {
  permissions: "edit",
  add_dirs: ["/docs"],
  allow_hosts: ["*.a.test"],
  allowed_tools: ["mcp__docs"],
  mcp_servers: ["docs"],
};
const withMode = (permissions) => ({ settings: { permissions } });

/** The code that an agent with the settings `own` is refused with, for directing one that has these. */
function refusalToGrant(settings, own = {}) {
  const core = new Core();
  const caller = core.caller(core.start({ settings: { ...OWN, ...own } }));
  return refusalOf(() => requireMayGrant(core.store, caller, { ...caller.agent.settings, ...settings }))?.code;
}

test.each([
  { permissions: "bypass" },
  { cwd: "/work2" },
  { add_dirs: ["/"] },
  { network: true },
  { allow_hosts: ["a.test"] },
  { trust_project: true },
  { mcp_servers: ["db"] },
  { allowed_tools: ["web"] },
  { allowed_tools: ["mcp__docs2"] },
])("only an agent with bypass can give %j, which it lacks", (settings) => {
  expect([refusalToGrant(settings), refusalToGrant(settings, { permissions: "bypass" })]).toEqual([
    "not_permitted",
    undefined,
  ]);
});

test.each([
  { permissions: "workspace" },
  { permissions: "plan" },
  { cwd: "/work/sub" },
  { cwd: "/docs" },
  { allow_hosts: ["x.a.test"] },
  { allowed_tools: ["shell", "mcp__docs__search", "mcp__orcr"] },
])("an agent below bypass can give %j, which is within its own rights", (settings) => {
  expect(refusalToGrant(settings)).toBe(undefined);
});

test("workspace and edit rank alike", () => {
  expect(refusalToGrant({ permissions: "edit" }, { permissions: "workspace" })).toBe(undefined);
  expect(refusalToGrant({ permissions: "workspace" }, { permissions: "read_only" })).toBe("not_permitted");
});

test("trust is passed on only in the same cwd", () => {
  expect(["/work", "/work/sub"].map((cwd) => refusalToGrant({ cwd }, { trust_project: true }))).toEqual([
    undefined,
    "not_permitted",
  ]);
});

test("an agent may direct one in its descendant's worktree, which a stranger can't", () => {
  const core = new Core();
  const [parent, stranger] = [1, 2].map(() => core.idleAgent(withMode("edit")));
  const child = core.idleAgent({ as: parent, settings: { cwd: "/trees/child" } });
  core.store.agents.update(child, { worktree: { path: "/trees/child" } });
  const refusal = (as) => refusalOf(() => requireMayGrant(core.store, core.caller(as), child.settings))?.code;
  expect([parent, stranger].map(refusal)).toEqual([undefined, "not_permitted"]);
});

test("an agent can't prompt a stronger one, also through that one's key", () => {
  const core = new Core();
  const as = core.idleAgent(withMode("read_only"));
  const strong = core.failTurn(core.start({ key: "deploy" }));
  for (const act of [() => core.resume(strong, { as, recover: true }), () => core.start({ as, key: "deploy" })])
    expect(refusalOf(act)).toMatchObject({ code: "not_permitted", details: { permissions: "read_only" } });
});

test("a child never gets more than the agent above it has by then, also through a run", () => {
  const core = new Core();
  const parent = core.start();
  const callers = [parent, core.startRun({ as: parent }).run].map((as) => core.caller(as));
  const change = { caller: core.caller(), permissions: "read_only", named: new Set([idOf(parent)]) };
  core.dispatch({ type: "ModeChanged", change, ids: [idOf(parent)] });
  for (const caller of callers) {
    const event = { type: "TurnRequested", caller, order: core.order(caller), workItem: null, wait: null };
    expect(refusalOf(() => core.dispatch(event)).code).toBe("not_permitted");
  }
});

test("plan starts no agents", () => {
  const core = new Core();
  const as = core.start(withMode("plan"));
  for (const act of [() => core.start({ as }), () => requireMayStart(core.caller(as))])
    expect(refusalOf(act).code).toBe("not_permitted");
});

test("only bypass can put an agent in another's data directory, or use --raw", () => {
  const core = new Core();
  const owner = core.agent(core.start({ name: "owner" }));
  for (const [permissions, code] of [
    ["edit", "not_permitted"],
    ["bypass", undefined],
  ]) {
    const as = core.start(withMode(permissions));
    expect(refusalOf(() => core.start({ as, name: `owner/${owner.id}/tmp` }))?.code).toBe(code);
    expect(refusalOf(() => requireMayRaw(core, core.caller(as), owner))?.code).toBe(code);
  }
});

test("no agent can stop itself or an ancestor, and one below bypass stops only its descendants", () => {
  const core = new Core();
  const [parent, stranger] = [core.start(), core.start(withMode("plan"))];
  const child = core.start({ as: parent, detached: true, ...withMode("edit") });
  const grandchild = core.start({ as: child });
  const mayStop = (as) =>
    [parent, child, grandchild, stranger].map(
      (target) => !refusalOf(() => requireMayStop(core.store, core.caller(as), core.agent(target))),
    );
  expect(mayStop(parent)).toEqual([false, true, true, true]);
  expect(mayStop(child)).toEqual([false, false, true, false]);
});

test("a project's settings load under bypass, or with trust", () => {
  const cases = [
    ["bypass", false],
    ["edit", true],
    ["edit", false],
  ];
  expect(cases.map(([permissions, trust_project]) => loadsProject({ permissions, trust_project }))).toEqual([
    true,
    true,
    false,
  ]);
});
