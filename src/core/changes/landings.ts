import type { Advance } from "../../store/intents.js";
import { logForAgent, type Tx } from "../transaction/tx.js";
import { findOwner, scheduleCleanup, updateWorktree } from "../turns/worktree.js";

/** The branch has the worktree's work. If the caller dies before it has cleaned the worktree up, the alarm does. */
export function recordLanding(tx: Tx, { id, landing }: { id: string; landing: Advance["landing"] }): void {
  const owner = findOwner(tx.store, id);
  if (!owner) return;
  updateWorktree(tx, { id, changes: { landed: landing } });
  tx.store.snapshots.markLanded(owner.worktree.path);
  logForAgent(tx, id, { type: "landed", data: { into: landing.into, commit: landing.commit } });
  scheduleCleanup(tx, owner);
}
