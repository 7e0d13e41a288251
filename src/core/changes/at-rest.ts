import { OrcrError } from "../../contract/errors.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import { answerCommand } from "../failures/turn.js";
import type { Owner } from "../turns/worktree.js";

export function requireAtRest({ turns }: StoreReader, { id, path, status }: AgentRow): void {
  const open = turns.openOf(id);
  if (!open) return;
  const finish = open.blocked && !open.error ? answerCommand({ path }, open.blocked) : `orcr agent wait /${path}`;
  throw new OrcrError("invalid_state", `${path} is in the middle of a turn: it is ${status}. Nothing was changed.`, {
    hint: `Let it finish with \`${finish}\`, or stop it with \`orcr agent interrupt /${path}\`.`,
    retryable: true,
    details: { status },
  });
}

export function requireWorktreeAtRest(store: StoreReader, { worktree }: Owner): void {
  for (const id of store.agents.workingIn(worktree.path)) requireAtRest(store, store.agents.get(id));
}
