import { expect, test } from "vitest";
import { itemVariablesOf, loadEnvironment } from "../../../src/core/secrets/environment.js";
import { Core, idOf, SECRET } from "../support/core.js";
import { dump, idle } from "../support/examples.js";

const environment = (inherited: object, explicit = {}) => ({ environment: { inherited, explicit } });

test("an agent has its caller's variables, and --env over them, in a file and not in the store", () => {
  const core = new Core();
  const a = core.start(environment({ HOME: "/home/someone", LANG: "C" }, { LANG: "de" }));
  expect(loadEnvironment(core.store, idOf(a))).toEqual({ HOME: "/home/someone", LANG: "de" });
  expect(dump(core)).not.toContain("/home/someone");
});

test("a new caller's variables replace the last one's, and --env holds until the agent ends", () => {
  const core = new Core();
  const a = idle(core, environment({ OLD: "1" }, { KEPT: "yes" }));
  core.resume(a);
  expect(loadEnvironment(core.store, a.id)).toEqual({ API_TOKEN: SECRET, KEPT: "yes" });
  core.kill(a);
  core.resume(a, { recover: true });
  expect(loadEnvironment(core.store, a.id)).toEqual({ API_TOKEN: SECRET });
});

test("a file that is gone is an error for a launch, and resume writes it anew", () => {
  const core = new Core();
  const a = idle(core);
  core.files.delete(a.id);
  expect(() => loadEnvironment(core.store, a.id)).toThrow(`The environment file /env/${a.id} is gone.`);
  core.resume(a);
  expect(loadEnvironment(core.store, a.id)).toEqual({ API_TOKEN: SECRET });
});

test("a damaged file is not quietly replaced, but the agent can still be killed", () => {
  const core = new Core();
  const a = idle(core);
  core.files.set(a.id, '{"inherited": {');
  expect(() => core.resume(a)).toThrow("is damaged");
  core.kill(a);
  expect(core.files.has(a.id)).toBe(false);
});

test("a fan-out's item is only in the file, and a check that has lost it is refused", () => {
  const core = new Core();
  const [caller, itemVariables] = [core.caller(), { ORCR_ITEM: "the item" }];
  const order = core.order(caller);
  order.request.itemVariables = itemVariables;
  const a = core.dispatch({ type: "TurnRequested", caller, order, workItem: null, wait: null });
  expect(itemVariablesOf(core.store, a.turn)).toEqual(itemVariables);
  expect(dump(core)).not.toContain("the item");
  core.kill(a);
  expect(() => itemVariablesOf(core.store, a.turn)).toThrow("was deleted when the agent ended");
});
