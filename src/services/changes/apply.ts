import { requireAtRest } from "../../core/changes/at-rest.js";
import { editsBetween, mergeEdits } from "../../git/snapshots/merge.js";
import { obstructed, readState } from "../../git/snapshots/restore.js";
import type { AgentRow } from "../../store/agents.js";
import { lockFiles, restore } from "../intents/restore.js";
import type { Call } from "../runtime/call.js";
import { objectsFor } from "../snapshots/objects.js";
import { recordWorktreeStatus } from "../worktrees/git.js";
import { borrowWorktree } from "../worktrees/use.js";
import { combine } from "./diff.js";
import { conflict } from "./undo.js";

/** Makes all of an imported agent's changes in its new cwd, or none. Those that are there already stay as they are. */
export async function applyChanges(call: Call, agent: AgentRow): Promise<void> {
  const { runtime } = call;
  const { cwd } = agent.settings;
  requireAtRest(runtime.store, agent);
  using _lock = await lockFiles(call, agent);
  const rows = runtime.store.snapshots
    .allOf(agent.id)
    .filter(({ edits, undo, landed }) => edits?.length && !undo && !landed);
  const steps = rows.map(({ edits }) => edits ?? []);
  if (rows.length === 0) return;
  await borrowWorktree(runtime, agent, call.env, async () => {
    using objects = objectsFor(runtime, agent.id, steps.flat());
    const wanted = await combine(call, objects, steps);
    const before = await readState(objects, cwd, wanted);
    const after = new Map(before);
    const { conflicts } = await mergeEdits(objects, after, wanted);
    const edits = editsBetween(before, after);
    const blocked = [...conflicts.map(({ path }) => path), ...obstructed(cwd, edits)];
    if (blocked.length > 0) {
      throw conflict(`${agent.path} is imported, but its changes don't merge with what is in`, blocked, {
        hint: `Check out the commit that it started from, or apply \`orcr agent diff /${agent.path}\` by hand.`,
      });
    }
    if (edits.length > 0)
      await restore(call, agent, objects, { edits, turns: rows.map(({ id }) => ({ id, undo: null })) });
  });
  await recordWorktreeStatus(runtime, agent);
}
