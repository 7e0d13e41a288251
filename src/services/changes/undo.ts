import { join } from "node:path";
import { z } from "zod/v3";
import { agentSchema } from "../../contract/agent.js";
import { type ChangedFile, changedFileSchema, type Edit, listPaths, reversed } from "../../contract/changes.js";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { requireAtRest } from "../../core/changes/at-rest.js";
import { requireOwnDescendant } from "../../core/rights/rights.js";
import { currentAgentView } from "../../core/views/agents.js";
import { editsBetween, mergeEdits } from "../../git/snapshots/merge.js";
import { Comparison } from "../../git/snapshots/patch.js";
import { obstructed, readState } from "../../git/snapshots/restore.js";
import { fromBytePath } from "../../os/byte-paths.js";
import { isDirectory } from "../../os/files.js";
import type { AgentRow } from "../../store/agents.js";
import type { Restoration } from "../../store/intents.js";
import type { SnapshotRow } from "../../store/snapshots.js";
import { requireMayWrite } from "../bounds/caller.js";
import { lockFiles, restore } from "../intents/restore.js";
import type { Call } from "../runtime/call.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { objectsFor } from "../snapshots/objects.js";
import { newestNumber } from "../targets/agents.js";
import { processesGone } from "../waits/processes-gone.js";
import { recordWorktreeStatus } from "../worktrees/git.js";
import { borrowWorktree } from "../worktrees/use.js";
import { snapshotsOf } from "./turns.js";

export const undoResult = resultKind("undo", () => ({
  agent: agentSchema,
  redo: z.boolean(),
  turns: z.array(z.number().int()).describe("Those whose changes were taken back, or put back."),
  files: z.array(changedFileSchema).describe("What this call did to the files."),
}));

interface Request {
  turn?: number;
  redo?: boolean;
}

/** Takes back the changes of the newest turn, or of all since one. With `redo` it puts them back. */
export async function undoAgent(call: Call, agent: AgentRow, request: Request): ReportOf<typeof undoResult> {
  const { runtime } = call;
  const redo = request.redo ?? false;
  refuseInSandbox(runtime);
  requireOwnDescendant(runtime.store, call.caller, agent, "undo the work of");
  requireAtRest(runtime.store, agent);
  await processesGone(runtime, [agent.id]);
  using _lock = await lockFiles(call, agent);
  const rows = choose(call, agent, request);
  if (rows.length === 0)
    call.warn(redo ? "There is nothing to put back." : "There is nothing to undo. --turn N goes further back.");
  const rewrite = (): Promise<ChangedFile[]> => rewriteFiles(call, agent, rows, redo);
  const files = rows.length === 0 ? [] : await borrowWorktree(runtime, agent, call.env, rewrite);
  await recordWorktreeStatus(runtime, agent);
  return {
    result: { agent: currentAgentView(runtime, agent.id), redo, turns: rows.map(({ number }) => number), files },
  };
}

/** Oldest first. */
function choose(call: Call, agent: AgentRow, { turn, redo }: Request): SnapshotRow[] {
  const newest = newestNumber(call, agent, turn);
  // The undos since the agent's last turn count as one.
  const latest = call.runtime.store.snapshots.allOf(agent.id).filter(({ undone_after }) => undone_after === newest);
  const range = (): SnapshotRow[] => snapshotsOf(call, agent, turn ?? newest, newest);
  const rows = (redo && turn === undefined && latest.length > 0 ? latest : range()).filter(
    ({ edits, undo }) => edits?.length && (redo || !undo),
  );
  for (const row of rows) requireUndoable(call, agent, row, redo ?? false);
  return rows;
}

function requireUndoable({ caller }: Call, agent: AgentRow, row: SnapshotRow, redo: boolean): void {
  if (row.landed) {
    throw new OrcrError("invalid_state", `Turn ${row.number} of ${agent.path} has been landed. Nothing was changed.`, {
      hint: "Take a landing back with `git revert`.",
    });
  }
  // A parent that only waited for the turn knows that none of the changes are its own.
  const others = row.sharers.filter(({ id }) => !(id === caller.node?.id && id === agent.parent_id && row.wait_id));
  if (redo || others.length === 0) return;
  const who = listPaths(others.map(({ path }) => path));
  const files = (row.edits ?? []).map(({ path }) => path);
  throw conflict(`Turn ${row.number} of ${agent.path} shared its folder with ${who}, whose work may be in`, files, {
    hint: `Read \`orcr agent diff /${agent.path}\`, and take back what is its own by hand. With --worktree no folder is shared.`,
  });
}

async function rewriteFiles(call: Call, agent: AgentRow, rows: SnapshotRow[], redo: boolean): Promise<ChangedFile[]> {
  const { cwd } = agent.settings;
  if (!isDirectory(cwd))
    throw new OrcrError("invalid_state", `${cwd} is gone.`, { hint: "Make the folder again first." });
  const editsOf = ({ edits, undo }: SnapshotRow): Edit[] =>
    undo ? reversed(undo) : redo ? (edits ?? []) : reversed(edits?.filter(({ isMovedIn }) => !isMovedIn) ?? []);
  const all = rows.flatMap(editsOf);
  requireMayWrite(
    call,
    all.map(({ path }) => join(cwd, fromBytePath(path))),
  );
  using objects = objectsFor(call.runtime, agent.id, all, { callerId: call.caller.agent?.id });
  const before = await readState(objects, cwd, all);
  const after = new Map(before);
  const turns: Restoration["turns"] = [];
  const conflicts: string[] = [];
  for (const row of redo ? rows : rows.toReversed()) {
    const merged = await mergeEdits(objects, after, editsOf(row));
    turns.push({ id: row.id, undo: redo ? null : merged.made });
    for (const { path } of merged.conflicts) conflicts.push(path);
  }
  const edits = editsBetween(before, after);
  const blocked = [...conflicts, ...obstructed(cwd, edits)];
  if (blocked.length > 0) {
    throw conflict(`Since ${agent.path} worked on them, others have made changes that don't merge in`, blocked, {
      hint: `Take those changes back first, or edit the files by hand with \`orcr agent diff /${agent.path}\` as a guide.`,
    });
  }
  const files = edits.length === 0 ? [] : await new Comparison(objects, edits, "").files();
  await restore(call, agent, objects, { edits, turns });
  const spared = redo ? [] : rows.flatMap((row) => row.edits ?? []).filter(({ isMovedIn }) => isMovedIn);
  if (spared.length > 0) {
    const names = listPaths(spared.map(({ path }) => fromBytePath(path)));
    call.warn(
      `These were left, since they were moved from where orcr keeps no copy, such as an ignored file: ${names}.`,
    );
  }
  return files;
}

export function conflict(opening: string, paths: string[], { hint }: { hint: string }): OrcrError {
  const files = [...new Set(paths)].sort().map(fromBytePath);
  return new OrcrError("merge_conflict", `${opening}: ${listPaths(files)}. Nothing was changed.`, {
    hint,
    details: { files },
  });
}
