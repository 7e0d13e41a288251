import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worktree } from "../../contract/agent.js";
import { messageOf } from "../../contract/errors.js";
import type { Result } from "../../core/apply.js";
import type { Retention } from "../../core/requests/remove.js";
import type { StoreReader } from "../../store/store.js";
import type { TrashRow } from "../../store/trash.js";
import type { Call } from "../runtime/call.js";
import { removeData } from "../runtime/effects.js";
import { refuseInSandbox } from "../runtime/runtime.js";
import { inBatches, inSlices } from "../runtime/slices.js";
import { until } from "../waits/until.js";

/** An exporter takes its spans as soon as it has started, unless a dead collector is holding it up. */
const EXPORT_WAIT_MS = 2000;
const PAGES_AT_ONCE = 200;
/** Lets other writers in between two steps of shrinking the store. */
const SHRINK_GAP_MS = 15;

export type Removal = Pick<Result<"DeletionRequested">, "removed" | "kept">;

/** Deletes the nodes with their turns, events and data. A signal stops it early. */
export async function removeNodes(
  { runtime, signal, warn }: Call,
  ids: string[],
  retention: Retention | null,
): Promise<Removal> {
  const { db, spans, trash } = runtime.store;
  refuseInSandbox(runtime);
  await until(runtime, () => !spans.anyReady(), { waitMs: EXPORT_WAIT_MS, signal });
  db.wipeDeletions();
  const all: Removal = { removed: [], kept: [] };
  let from = 0;
  await inSlices(
    runtime,
    () => ({ type: "DeletionRequested", ids: signal.aborted ? [] : ids, from, retention }),
    ({ removed, kept, next, more }) => {
      all.removed.push(...removed);
      all.kept.push(...kept);
      from = next;
      return more;
    },
  );
  // The trash also has what a crash or a refusal has left of earlier deletions.
  const isRemoved = (node: TrashRow): boolean => {
    try {
      return removeData(runtime, node);
    } catch (thrown) {
      warn(
        `Can't delete ${runtime.home.dataDir(node)} (${messageOf(thrown)}). Make it writable, and the next prune will.`,
      );
      return false;
    }
  };
  inBatches(runtime, trash.all().filter(isRemoved), (nodes) => ({ type: "DataRemoved", nodes }));
  while (!signal.aborted && db.shrink(PAGES_AT_ONCE)) await sleep(SHRINK_GAP_MS);
  db.checkpoint();
  return all;
}

/** Cleanup leaves a worktree only if there is work in it, and the agent is the record of where that is. */
export function worktreeLeftBy(store: StoreReader, id: string): Worktree | null {
  const worktree = store.agents.find(id)?.worktree;
  return worktree && !worktree.removed && existsSync(worktree.path) ? worktree : null;
}
