import { join, relative } from "node:path";
import { type Failure, OrcrError } from "../../contract/errors.js";
import { requireAtRest } from "../../core/changes/at-rest.js";
import { ownerOf } from "../../core/turns/worktree.js";
import { editsBetween, mergeEdits } from "../../git/snapshots/merge.js";
import { obstructed, readState } from "../../git/snapshots/restore.js";
import { toBytePath } from "../../os/byte-paths.js";
import { foldersAbove, isUnder } from "../../os/files.js";
import type { AgentRow } from "../../store/agents.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import type { StoreReader } from "../../store/store.js";
import { lockFiles, restore } from "../intents/restore.js";
import type { Call } from "../runtime/call.js";
import { objectsFor } from "../snapshots/objects.js";
import { recordWorktreeStatus } from "../worktrees/git.js";
import { borrowWorktree } from "../worktrees/use.js";
import { combine } from "./diff.js";
import { inTimeOrder, type TimedEdit } from "./timeline.js";
import { conflict } from "./undo.js";

/**
 * Makes imported agents' changes in their new folders: all of a folder's, or none. Those that are there already stay as
 * they are. Gives the first refusal, and goes on with the other folders all the same.
 */
export async function applyChanges(call: Call, agents: AgentRow[]): Promise<Failure | null> {
  const { store } = call.runtime;
  const changers = agents.filter((agent) => dueOf(store, agent).length > 0);
  const folders = new Set(agents.flatMap(({ settings }) => downTo(toBytePath(settings.cwd))));
  let first: Failure | null = null;
  for (const [top, group] of byFolder(store, changers)) {
    try {
      await applyIn(call, top, group, folders);
    } catch (thrown) {
      if (!(thrown instanceof OrcrError) || call.signal.aborted) throw thrown;
      if (first) call.warn(thrown.message);
      first ??= thrown.failure;
    }
  }
  return first;
}

/** Groups agents under the one whose cwd holds theirs. A worktree stands apart, even if it lies in another's cwd. */
function byFolder(store: StoreReader, agents: AgentRow[]): Map<AgentRow, AgentRow[]> {
  const byCwd = new Map(agents.toReversed().map((agent) => [agent.settings.cwd, agent]));
  const groups = new Map<AgentRow, AgentRow[]>();
  for (const agent of agents) {
    const limit = ownerOf(store, agent)?.worktree.path ?? "/";
    const above = downTo(agent.settings.cwd).filter((folder) => isUnder(folder, limit));
    const top = above.flatMap((folder) => byCwd.get(folder) ?? [])[0] ?? agent;
    const group = groups.get(top) ?? [];
    group.push(agent);
    groups.set(top, group);
  }
  return groups;
}

/** Each folder from the root down to this one. */
function downTo(folder: string): string[] {
  return [...foldersAbove(folder), folder];
}

/** `folders` are those on the way to any agent's cwd. A link in the place of one would lead that agent elsewhere. */
async function applyIn(call: Call, top: AgentRow, agents: AgentRow[], folders: Set<string>): Promise<void> {
  const { runtime } = call;
  const { store, home } = runtime;
  const { cwd } = top.settings;
  for (const agent of agents) requireAtRest(store, agent);
  using _lock = await lockFiles(call, top);
  const all = inTimeOrder(agents.flatMap((agent) => editsOf(store, agent, cwd)));
  await borrowWorktree(runtime, top, call.env, async () => {
    using objects = objectsFor(runtime, top.id, all);
    for (const { id } of agents) if (id !== top.id) objects.borrowFrom(home.changesDir(id));
    const steps = all.map((edit) => [edit]);
    const wanted = await combine(call, objects, steps);
    const before = await readState(objects, cwd, wanted);
    const after = new Map(before);
    const { conflicts } = await mergeEdits(objects, after, wanted);
    const edits = editsBetween(before, after);
    const overFolders = edits.filter(({ path, after }) => after && folders.has(join(toBytePath(cwd), path)));
    const blocked = [...[...conflicts, ...overFolders].map(({ path }) => path), ...obstructed(cwd, edits)];
    if (blocked.length > 0) {
      throw conflict(`The agents are imported, but their changes to ${cwd} don't merge with what is in`, blocked, {
        hint: `Check out the commit that they started from, or apply each by hand, as from \`orcr agent diff /${top.path}\`.`,
      });
    }
    const turns = dueOf(store, top).map(({ id }) => ({ id, undo: null }));
    if (edits.length > 0) await restore(call, top, objects, { edits, turns });
  });
  await recordWorktreeStatus(runtime, top);
}

function dueOf({ snapshots }: StoreReader, { id }: AgentRow): SnapshotRow[] {
  return snapshots.allOf(id).filter(({ edits, undo, landed }) => edits?.length && !undo && !landed);
}

/** With their paths from `folder`, which is its cwd or above it. */
function editsOf(store: StoreReader, agent: AgentRow, folder: string): TimedEdit[] {
  const prefix = toBytePath(relative(folder, agent.settings.cwd));
  return dueOf(store, agent).flatMap(({ id, edits }) => {
    const { created_at, started_at, ended_at } = store.turns.get(id);
    const times = { from: started_at ?? created_at, to: ended_at ?? created_at };
    return (edits ?? []).map((edit) => ({ ...edit, ...times, path: prefix ? `${prefix}/${edit.path}` : edit.path }));
  });
}
