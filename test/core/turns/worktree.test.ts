import { expect, test } from "vitest";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { ownerOf } from "../../../src/core/turns/worktree.js";
import { Core, idOf } from "../support/core.js";
import { MINUTE, working } from "../support/examples.js";

const worktreeSource = { repository: "/repo/.git", base: "abc", prefix: "packages/a/", folder: "/home/worktrees" };

function withWorktree() {
  const core = new Core();
  const owner = working(core, { name: "fix/login", worktreeSource });
  return { core, owner, id: owner.id };
}

const beginNext = (core: Core) => core.dispatch({ type: "CleanupBegan" });

test("a worktree and its branch are named after the agent, which works in the same subfolder of it", () => {
  const { core, owner, id } = withWorktree();
  expect(core.agent(owner)).toMatchObject({
    worktree: { path: `/home/worktrees/${id}`, branch: `orcr/fix-login-${id.slice(0, 8)}`, base: "abc", head: null },
    settings: { cwd: `/home/worktrees/${id}/packages/a` },
  });
});

test("what git shows is recorded, but a late look doesn't change a worktree that has been removed", () => {
  const { core, owner, id } = withWorktree();
  core.dispatch({ type: "WorktreeChanged", id, changes: { head: "def", dirty: false }, ifPresent: true });
  core.dispatch({ type: "WorktreeChanged", id, changes: { removed: true } });
  core.dispatch({ type: "WorktreeChanged", id, changes: { dirty: true }, ifPresent: true });
  expect(core.agent(owner).worktree).toMatchObject({ base: "abc", head: "def", dirty: false, removed: true });
});

test("cleanup falls due when the agent ends, and is done once", () => {
  const { core, owner, id } = withWorktree();
  expect(beginNext(core)).toBeUndefined();
  core.kill(owner.complete().exit());
  expect([beginNext(core), beginNext(core)]).toEqual([id, undefined]);
  core.dispatch({ type: "CleanupEnded", id });
  expect(alarmTime(core.store, core.now)).toBeNull();
});

test("a cleanup whose process has died falls due again", () => {
  const { core, id } = withWorktree();
  core.dispatch({ type: "CleanupBegan", id });
  core.advance(MINUTE);
  expect(beginNext(core)).toBe(id);
});

test("it falls due again when another agent ends in the worktree during a cleanup", () => {
  const { core, owner, id } = withWorktree();
  const guest = working(core, { settings: { cwd: core.agent(owner).settings.cwd } });
  core.dispatch({ type: "CleanupBegan", id });
  core.kill(guest);
  core.dispatch({ type: "CleanupEnded", id });
  expect(beginNext(core)).toBe(id);
});

test("of worktrees within worktrees an agent works in the innermost", () => {
  const { core, id } = withWorktree();
  const inner = core.start({ worktreeSource: { ...worktreeSource, folder: `/home/worktrees/${id}/.orcr/worktrees` } });
  expect(ownerOf(core.store, core.agent(inner)).id).toBe(idOf(inner));
});
