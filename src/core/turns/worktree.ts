import type { Worktree } from "../../contract/agent.js";
import type { AgentRow } from "../../store/agents.js";
import type { Store } from "../../store/store.js";
import type { Tx } from "../transaction/tx.js";

// A worktree is named after the agent that it was made for, its owner. Others may work in it too: the owner's
// children, and its forks.

export type Owner = AgentRow & { worktree: Worktree };

export const CLEANUP_TIMER = "worktree:";
const IN_WORKTREE = /\/worktrees\/([0-9a-f-]{36})(?=\/|$)/g;

/** The owner of the worktree that this agent works in, if it works in one. */
export function ownerOf(store: Store, { settings }: AgentRow): Owner | null {
  // This home may itself lie in another home's worktree.
  const owners = [...settings.cwd.matchAll(IN_WORKTREE)].flatMap(([, id = ""]) => findOwner(store, id) ?? []);
  return owners.at(-1) ?? null;
}

export function findOwner(store: Store, id: string): Owner | null {
  const agent = store.agents.find(id);
  return agent?.worktree ? (agent as Owner) : null;
}

/** Whether it has been checked out, and not cleaned up since. */
export function isPresent({ head, removed }: Worktree): boolean {
  return head !== null && !removed;
}

export function updateWorktree({ store }: Tx, id: string, changes: Partial<Worktree>): void {
  const owner = findOwner(store, id);
  if (owner) store.agents.update(owner, { worktree: { ...owner.worktree, ...changes } });
}

/** For an agent that has ended, in whatever way. Its runner does the rest, or else the alarm. */
export function scheduleCleanup(tx: Tx, agent: AgentRow): void {
  const owner = ownerOf(tx.store, agent);
  if (owner) tx.store.schedule.setTimer(CLEANUP_TIMER + owner.id, tx.now);
}
