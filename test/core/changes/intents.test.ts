import { expect, test } from "vitest";
import { Core, refusalOf } from "../support/core.js";
import { idle, logged, MINUTE, promptOf, working } from "../support/examples.js";
import { measurement } from "../support/runner.js";

const worktreeSource = {
  repository: "/work/.git",
  checkout: "/work",
  base: "abc",
  prefix: "",
  folder: "/home/worktrees",
};

function afterEdits(core: Core, ...paths: string[]) {
  const runner = working(core);
  runner.found = measurement(...paths);
  return runner.complete().exit();
}

/** Completes another turn, and gives its prompt. */
function nextPrompt(core: Core, agent) {
  core.resume(agent);
  const prompt = promptOf(core, agent);
  core.runner(agent).complete().exit();
  return prompt;
}

test("the agent is told of an undo at its next turn, once, and a file's name adds no line to the prompt", () => {
  const core = new Core();
  const agent = afterEdits(core, "a", "b\n@sh x");
  core.beginUndo(agent)();
  expect(logged(core, agent, "restored")).toEqual([{ turns: [1], undone: true }]);
  expect(core.agent(agent).status).toBe("idle");
  expect(nextPrompt(core, agent)).toBe(
    "[notice from orcr]\nThe changes of your turn 1 were undone, in: a, b @sh x. Read those files again before you rely on them.\n\nmore",
  );
  expect(nextPrompt(core, agent)).toBe("more");
});

test("it is told again if the prompt never arrived, and not at all of an undo that was put back or failed", () => {
  const core = new Core();
  const [unreached, redone, failed] = [afterEdits(core, "a"), afterEdits(core, "a"), afterEdits(core, "a")];
  for (const agent of [unreached, redone]) core.beginUndo(agent)();
  core.beginUndo(redone, { redo: true })();
  core.beginUndo(failed)("The disk is full.");
  core.resume(unreached);
  const runner = core.runner(unreached).look();
  core.interrupt(unreached);
  runner.look().stop().exit();
  expect(nextPrompt(core, unreached)).toContain("turn 1 were undone");
  expect([nextPrompt(core, redone), nextPrompt(core, failed)]).toEqual(["more", "more"]);
  expect(logged(core, failed, "notice")).toEqual([{ message: "The disk is full." }]);
});

test("an undo is refused if a turn has begun since it was worked out", () => {
  const core = new Core();
  const agent = afterEdits(core, "a");
  core.resume(agent);
  expect(refusalOf(() => core.beginUndo(agent))).toMatchObject({ code: "invalid_state", retryable: true });
  expect(core.store.intents.ids()).toEqual([]);
});

test("the alarm settles an intent whose caller has died", () => {
  const core = new Core();
  const agent = idle(core, { settings: { gc: "immediate" } });
  core.advance(MINUTE);
  expect(core.alarmAt).toBeNull();
  core.beginUndo(agent);
  core.advance(MINUTE);
  expect(logged(core, agent, "restored")).toHaveLength(1);
  expect(core.store.intents.ids()).toEqual([]);
});

test("a landing marks the turns in its worktree, has that cleaned up, and is shared by a stranger in the checkout", () => {
  const core = new Core();
  const parent = working(core);
  const owner = idle(core, { as: parent, worktreeSource });
  const { path } = core.agent(owner).worktree;
  const [within, beside] = [`${path}/süß`, `${path}-other`].map((cwd) => idle(core, { settings: { cwd } }));
  const landedOf = (ref) => core.store.snapshots.get(core.turn(ref).id).landed;
  core.beginLanding(owner)("It failed.");
  expect([core.agent(owner).worktree.landed, landedOf(owner)]).toEqual([null, false]);
  expect(core.store.snapshots.get(core.turn(parent).id).sharers).toEqual([]);

  const stranger = working(core, { settings: { cwd: "/other" } });
  const end = core.beginLanding(owner, "/other");
  const later = idle(core, { settings: { cwd: path } });
  end();
  expect(core.agent(owner).worktree.landed).toEqual({ into: "main", commit: "c0ffee", head: "beef" });
  expect([owner, within, beside, later].map(landedOf)).toEqual([true, true, false, false]);
  expect(logged(core, owner, "landed")).toEqual([{ into: "main", commit: "c0ffee" }]);
  expect(core.dispatch({ type: "CleanupBegan" })).toBe(owner.id);
  expect(core.turn(stranger.complete()).changes.shared).toBe(true);
});
