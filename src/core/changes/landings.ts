import type { Landed } from "../../store/intents.js";
import type { Tx } from "../transaction/tx.js";
import { findOwner, scheduleCleanup, updateWorktree } from "../turns/worktree.js";

/** The branch has the worktree's work. If the caller dies before it has cleaned the worktree up, the alarm does. */
export function recordLanding(tx: Tx, { id, landing, last_turn_id }: { id: string } & Landed): void {
  const owner = findOwner(tx.store, id);
  if (!owner) return;
  updateWorktree(tx, { id, changes: { landed: landing } });
  tx.store.snapshots.markLanded(owner.worktree.path, last_turn_id);
  scheduleCleanup(tx, owner);
}
