import { expect, test } from "vitest";
import { runAbove } from "../../../src/core/rights/lineage.js";
import { Core, refusalOf } from "../support/core.js";

/** The code that each way of starting something is refused with. */
function refusals(core: Core, as) {
  const [other, paused] = [core.idleAgent(), core.windDown(core.haltRun(core.startRun().run, "Paused"))];
  const asking = core.blockTurn(core.start());
  const acts = [
    () => core.answer(asking, { text: "yes", as }),
    () => core.start({ as }),
    () => core.fanOut("job", 1, { as }),
    () => core.resume(other, { as }),
    () => core.send(other, "hello", { as }),
    () => core.startRun({ as }),
    () => core.resumeRun(paused, {}, { as }),
  ];
  return [...new Set(acts.map((act) => refusalOf(act)?.code))];
}

test("an agent that has been killed can start nothing, although it was live when its verb began", () => {
  const core = new Core();
  const agent = core.start();
  const caller = core.caller(agent);
  core.kill(agent);
  expect(refusals(core, agent)).toEqual(["invalid_state"]);
  const event = { type: "TurnRequested", caller, order: core.order(caller), workItem: null, wait: null };
  expect(refusalOf(() => core.dispatch(event)).message).toContain("has ended");
});

test("a run that is winding down can start nothing, nor can its agents, unless they are detached", () => {
  const core = new Core();
  const { run } = core.startRun();
  const [owned, detached] = [core.start({ as: core.start({ as: run }) }), core.start({ as: run, detached: true })];
  core.haltRun(run, "Paused");
  expect([run, owned, detached].map((as) => refusals(core, as))).toEqual([
    ["invalid_state"],
    ["invalid_state"],
    [undefined],
  ]);
});

test("main is the nearest run above the caller", () => {
  const core = new Core();
  const outer = core.startRun().run;
  const inner = core.startRun({ as: outer }).run;
  const grandchild = core.agent(core.start({ as: core.start({ as: inner }) }));
  expect([grandchild, inner, outer, null].map((node) => runAbove(core.store, node)?.id)).toEqual([
    inner.id,
    outer.id,
    undefined,
    undefined,
  ]);
});
