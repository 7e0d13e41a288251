import { expect, test } from "vitest";
import { awaitedBy } from "../../../src/core/scheduling/wait-graph.js";
import { Core } from "../support/core.js";
import { waitFor, working } from "../support/examples.js";

function agents() {
  const core = new Core();
  const a = working(core, { name: "a" });
  return { core, a, b: working(core, { name: "b", as: a }), c: working(core, { name: "c" }) };
}

test("an agent awaits its targets, and whatever those await", () => {
  const { core, a, b, c } = agents();
  waitFor(core, a, [b]);
  const endWait = waitFor(core, b, [c]);
  expect(awaitedBy(core.store, a.id)).toEqual([b.id, c.id]);
  endWait();
  expect(awaitedBy(core.store, a.id)).toEqual([b.id]);
});

test("a wait for a tree covers descendants that are started later", () => {
  const { core, a, b, c } = agents();
  waitFor(core, c, [a], { tree: true });
  const late = working(core, { as: b });
  expect(awaitedBy(core.store, c.id).sort()).toEqual([a.id, b.id, late.id].sort());
});

test("a wait for oneself is refused, directly, through a tree or in a cycle", () => {
  const { core, a, b, c } = agents();
  expect(() => waitFor(core, a, [a])).toThrow("a would wait for itself");
  expect(() => waitFor(core, b, [a], { tree: true })).toThrow("b would wait for a");
  waitFor(core, a, [b]);
  waitFor(core, b, [c]);
  expect(() => waitFor(core, c, [a])).toThrow("c would wait for a, which in turn waits for it");
});

test("a wait for mail lends a slot, but is part of no deadlock", () => {
  const { core, a, b } = agents();
  waitFor(core, b, [a], { for_mail: true });
  waitFor(core, a, [b]);
  expect([awaitedBy(core.store, a.id), awaitedBy(core.store, b.id)]).toEqual([[b.id], [a.id]]);
});
