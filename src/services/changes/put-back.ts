import { join } from "node:path";
import { type Edit, isSame, listPaths, type Version } from "../../contract/changes.js";
import { obstructed, readState } from "../../git/snapshots/restore.js";
import { fromBytePath, toBytePath } from "../../os/byte-paths.js";
import { isDirectory } from "../../os/files.js";
import type { AgentRow } from "../../store/agents.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import { lockFiles, restore } from "../intents/restore.js";
import type { Call } from "../runtime/call.js";
import { objectsFor } from "../snapshots/objects.js";
import { borrowWorktree } from "../worktrees/use.js";

// A resumed run doesn't pay for a finished step again, so the step's edits must be there for the steps after it.

/** It has its turn's id. */
type LaterEdit = Edit & { id: number };
/** The edits of the later turns to one file. */
type LaterEdits = (row: SnapshotRow, path: string) => LaterEdit[];

export async function putBackSteps(call: Call, runId: string, rows: SnapshotRow[]): Promise<void> {
  const ordered = rows.filter(({ undo }) => !undo).sort((a, b) => a.id - b.id);
  let index: LaterEdits | undefined;
  const later: LaterEdits = (row, path) => {
    index ??= indexOf(call.runtime.store.snapshots.laterThan(row.id, runId));
    return index(row, path);
  };
  for (const row of ordered) {
    const agent = call.runtime.store.agents.get(row.agent_id);
    using _lock = await lockFiles(call, agent);
    await borrowWorktree(call.runtime, agent, call.env, () => putBack(call, agent, row, later));
  }
}

async function putBack(call: Call, agent: AgentRow, row: SnapshotRow, later: LaterEdits): Promise<void> {
  const step = `the replayed turn ${row.number} of ${agent.path}`;
  if (!isDirectory(row.folder)) return call.warn(`${row.folder} is gone, with the changes of ${step}.`);
  using objects = objectsFor(call.runtime, agent.id, row.edits ?? []);
  const state = await readState(objects, row.folder, row.edits ?? []);
  const isNow = (path: string, version: Version | null): boolean => isSame(state.get(path), version);
  // A turn that shared its folder may have seen another's file half written. That one's own replay puts it back.
  const isReplayed = (id: number): boolean => call.runtime.store.turns.statusOf(id) === "completed";
  const explains = ({ id, before, after }: LaterEdit, path: string): boolean =>
    isNow(path, after) || (row.sharers.length > 0 && isNow(path, before) && isReplayed(id));
  const lacking = (row.edits ?? []).filter(
    ({ path, after }) => !isNow(path, after) && !later(row, path).some((edit) => explains(edit, path)),
  );
  const untouched = lacking.filter(({ path, before }) => isNow(path, before));
  const inTheWay = new Set(obstructed(row.folder, untouched));
  const edits = untouched.filter(({ path }) => !inTheWay.has(path));
  const named = (some: Edit[]): string => listPaths(some.map(({ path }) => fromBytePath(path)));
  if (edits.length > 0) {
    await restore(call, agent, objects, { edits, turns: [{ id: row.id, undo: null }] });
    call.warn(`The changes of ${step} were gone, and have been put back in: ${named(edits)}.`);
  }
  const others = lacking.filter(({ path, before }) => !isNow(path, before) || inTheWay.has(path));
  if (others.length > 0)
    call.warn(`These files have been changed since ${step}, and were left as they are: ${named(others)}.`);
}

/** A landed turn's file is known by its place in the repository, since it has moved to another checkout. */
function indexOf(rows: SnapshotRow[]): LaterEdits {
  const onDisk = (row: SnapshotRow, path: string): string => join(toBytePath(row.folder), path);
  const byFile = new Map<string, LaterEdit[]>();
  for (const row of rows) {
    for (const edit of row.undo ?? row.edits ?? []) {
      const file = row.landed ? row.prefix + edit.path : onDisk(row, edit.path);
      byFile.set(file, [...(byFile.get(file) ?? []), { ...edit, id: row.id }]);
    }
  }
  return (row, path) =>
    [onDisk(row, path), row.prefix + path].flatMap((file) => byFile.get(file) ?? []).filter(({ id }) => id > row.id);
}
