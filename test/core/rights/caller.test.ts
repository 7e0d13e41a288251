import { expect, test } from "vitest";
import { identifyCaller, withinScopes } from "../../../src/core/rights/caller.js";
import { Core } from "../support/core.js";

test("an agent is like a file and a run like a folder, and an unknown id is the root caller", () => {
  const core = new Core();
  const { run } = core.startRun();
  const agent = core.agent(core.start({ as: run, name: "team/a" }));
  expect(core.caller(run)).toMatchObject({ scope: run.path, address: run.path, agent: null });
  expect(core.caller(agent)).toMatchObject({
    scope: `${run.path}/team`,
    address: agent.path,
    agent,
    known: [agent.path, run.path],
  });
  expect(core.caller("nobody")).toMatchObject({ scope: "", address: "main", node: null });
});

test("a caller with no span of its own is under the span that its environment names", () => {
  const traceparent = `00-${"a".repeat(32)}-${"b".repeat(16)}-01`;
  const { store } = new Core();
  expect([traceparent, "nonsense"].map((given) => identifyCaller(store, undefined, given).traceparent)).toEqual([
    traceparent,
    null,
  ]);
});

test.each([
  [[], "team"],
  [["x", "y"], "team/x/y"],
  [["x", "/top"], "top"],
  [["team/lead"], "team/lead"],
  [["/"], ""],
])("the SDK's scopes %j put team/lead in %j", (paths, scope) => {
  const core = new Core();
  expect(withinScopes(core.caller(core.start({ name: "team/lead" })), paths).scope).toBe(scope);
});
