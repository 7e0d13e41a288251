import { join, resolve } from "node:path";
import type { Worktree } from "../../contract/agent.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import { redact } from "../secrets/redaction.js";
import { logForAgent, type Tx } from "../transaction/tx.js";

// A worktree is named after the agent that it was made for, its owner. Others may work in it too: the owner's
// children, and its forks.

export type Owner = AgentRow & { worktree: Worktree };

const CLEANUP_TIMER = "worktree:";
/** How long other processes leave a worktree to the one that began to clean it up, which may die. */
const LEASE_MS = 60_000;
const IN_WORKTREE = /\/worktrees\/([0-9a-f-]{36})(?=\/|$)/g;

/** The owner of the worktree that this agent works in, if it works in one. */
export function ownerOf(store: StoreReader, { settings }: AgentRow): Owner | null {
  // This home may itself lie in another home's worktree.
  const owners = [...settings.cwd.matchAll(IN_WORKTREE)].flatMap(([, id = ""]) => findOwner(store, id) ?? []);
  return owners.at(-1) ?? null;
}

export function findOwner(store: StoreReader, id: string): Owner | null {
  const agent = store.agents.find(id);
  return agent?.worktree ? (agent as Owner) : null;
}

/** Whether it has been checked out, and not cleaned up since. */
export function isPresent({ head, removed }: Worktree): boolean {
  return head !== null && !removed;
}

/** Marks the worktree of an agent that has ended for cleanup, which its runner does, or else the alarm. */
export function scheduleCleanup(tx: Tx, agent: AgentRow): void {
  const owner = ownerOf(tx.store, agent);
  if (owner) tx.store.schedule.setTimer(CLEANUP_TIMER + owner.id, tx.now);
}

/** With `ifPresent` it does nothing to a worktree that has been cleaned up meanwhile. */
export function updateWorktree(
  tx: Tx,
  {
    id,
    changes,
    ifPresent,
    notices = [],
  }: { id: string; changes: Partial<Worktree>; ifPresent?: true; notices?: string[] },
): void {
  const owner = findOwner(tx.store, id);
  if (!owner || (ifPresent && owner.worktree.removed)) return;
  tx.store.agents.update(owner, { worktree: { ...owner.worktree, ...changes } });
  for (const message of redact(tx, id, notices).value) logForAgent(tx, id, { type: "notice", data: { message } });
}

/** Reserves this owner's worktree for cleanup or, given none, the next that is due. Returns the owner's id. */
export function beginCleanup({ store, now }: Tx, { id }: { id?: string }): string | undefined {
  const timer = id ? CLEANUP_TIMER + id : store.schedule.dueTimers(now).find((one) => one.startsWith(CLEANUP_TIMER));
  if (timer) store.schedule.setTimer(timer, now + LEASE_MS);
  return timer?.slice(CLEANUP_TIMER.length);
}

export function endCleanup({ store: { schedule }, now }: Tx, { id }: { id: string }): void {
  // It is due again if another agent has ended in the worktree meanwhile.
  if (!schedule.dueTimers(now).includes(CLEANUP_TIMER + id)) schedule.setTimer(CLEANUP_TIMER + id, null);
}

/** What a new worktree is made from. */
export interface WorktreeSource extends Pick<Worktree, "repository" | "checkout" | "base"> {
  /** Where the agent's cwd is within the checkout: "" or "some/folder". */
  prefix: string;
  /** The real path of the folder that holds all worktrees. */
  folder: string;
}

/** The worktree that the agent will have, and its cwd in it. */
export function placeWorktree(
  agent: { id: string; path: string },
  { prefix, folder, ...source }: WorktreeSource,
): { worktree: Worktree; cwd: string } {
  const path = join(folder, agent.id);
  const branch = `orcr/${agent.path.replaceAll("/", "-").slice(0, 80)}-${agent.id.slice(0, 8)}`;
  return {
    worktree: { path, branch, ...source, head: null, dirty: null, removed: false, landed: null },
    cwd: resolve(path, prefix),
  };
}
