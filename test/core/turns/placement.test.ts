import { expect, test } from "vitest";
import { workspaceOf } from "../../../src/core/turns/placement.js";
import { Core } from "../support/core.js";
import { addPane, idleInPane, MINUTE, paneOf, working } from "../support/examples.js";

test.each([
  ["review/auth", "review"],
  ["review/deep/down", "review"],
  ["scout", "default"],
])("the pane of %s belongs in the workspace %s", (path, workspace) => {
  expect(workspaceOf({ path, status: "idle" })).toBe(workspace);
});

test("an idle agent's pane is checked on within park_after", () => {
  const core = new Core();
  expect(paneOf(core, idleInPane(core))).toMatchObject({ closing: false, due_at: core.now + 5 * MINUTE });
});

test("a parked agent's pane moves to idle, and a message moves it back", () => {
  const core = new Core();
  const a = idleInPane(core, { name: "review/auth" });
  core.advance(5 * MINUTE);
  expect(paneOf(core, a).workspace).toBe("idle");
  core.send(a, "hello");
  core.working(a).complete().exit();
  core.sweep();
  expect(paneOf(core, a).workspace).toBe("review");
});

test("an ended agent's pane is to be closed, but only once its runner has gone", () => {
  const core = new Core();
  const a = addPane(core, working(core));
  core.kill(a);
  expect(paneOf(core, a).closing).toBe(false);
  expect(paneOf(core, a.exit())).toMatchObject({ closing: true, due_at: core.now });
});
