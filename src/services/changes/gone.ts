import { existsSync } from "node:fs";
import { type Edit, listPaths } from "../../contract/changes.js";
import { messageOf } from "../../contract/errors.js";
import { ownerOf } from "../../core/turns/worktree.js";
import { mergeEdits } from "../../git/snapshots/merge.js";
import { readState } from "../../git/snapshots/restore.js";
import { fromBytePath } from "../../os/byte-paths.js";
import type { AgentRow } from "../../store/agents.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import type { Call } from "../runtime/call.js";
import { objectsFor } from "../snapshots/objects.js";

/** Warns of each of these turns whose changes are no longer in its files. It writes nothing. */
export async function warnIfGone(call: Call, rows: SnapshotRow[]): Promise<void> {
  for (const row of rows) {
    call.signal.throwIfAborted();
    const agent = call.runtime.store.agents.get(row.agent_id);
    const what = `The changes of turn ${row.number} of ${agent.path}`;
    try {
      const { made, conflicts } = await whatRedoWouldDo(call, agent, row);
      const named = (edits: Edit[]): string => listPaths(edits.map(({ path }) => fromBytePath(path)));
      const redo = `orcr agent undo ${agent.id} --redo --turn ${row.number}`;
      if (made.length > 0) call.warn(`${what} are gone from: ${named(made)}. To restore them: ${redo}`);
      if (conflicts.length > 0)
        call.warn(`${what} may be gone from files that have been changed since: ${named(conflicts)}.`);
    } catch (thrown) {
      call.warn(`${what} may be gone. Its files could not be read: ${messageOf(thrown)}`);
    }
  }
}

async function whatRedoWouldDo(
  { runtime, caller }: Call,
  agent: AgentRow,
  { folder, ...row }: SnapshotRow,
): ReturnType<typeof mergeEdits> {
  const edits = row.edits ?? [];
  const worktree = ownerOf(runtime.store, agent)?.worktree;
  // A worktree with commits is cleaned up only once they are merged.
  if (worktree?.removed && worktree.head !== worktree.base) return { made: [], conflicts: [] };
  if (!existsSync(folder)) return { made: edits, conflicts: [] };
  using objects = objectsFor(runtime, agent.id, edits, { callerId: caller.agent?.id });
  return await mergeEdits(objects, await readState(objects, folder, edits), edits);
}
