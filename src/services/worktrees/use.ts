import { OrcrError } from "../../contract/errors.js";
import { findOwner, isPresent, ownerOf } from "../../core/turns/worktree.js";
import type { Environment } from "../../os/environment.js";
import { listen } from "../../os/locks/bell.js";
import { Redactor } from "../../os/secrets/redactor.js";
import { secretsOf } from "../../os/secrets/secrets.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import type { CommandOptions } from "../runtime/user-command.js";
import { until } from "../waits/until.js";

// The rest of orcr uses worktrees through these functions. They load the other files only for an agent that has one.

/** Readies the agent's worktree for an attempt. From now on, whether it is dirty is unknown. */
export async function enterWorktree(runtime: Runtime, agent: AgentRow, env: Environment): Promise<void> {
  const owner = ownerOf(runtime.store, agent);
  if (!owner) return;
  const { checkOut, withWorktreeLock } = await import("./checkout.js");
  using release = watchForRelease(runtime, agent);
  await withWorktreeLock(runtime, owner, async () => {
    await checkOut(runtime, owner, env, release.signal);
    await setUpWorktree(runtime, agent, { env, signal: release.signal });
  });
  dispatch(runtime, { type: "WorktreeChanged", id: owner.id, changes: { dirty: null } });
}

/** Runs the worktree's `--setup`, unless that has been done since it was checked out. The caller holds its lock. */
export async function setUpWorktree(
  runtime: Runtime,
  agent: AgentRow,
  conditions: Omit<CommandOptions, "cwd">,
): Promise<void> {
  const owner = ownerOf(runtime.store, agent);
  const reason = owner?.settings.setup && (await (await import("./setup.js")).runSetup(owner, conditions));
  if (!reason) return;
  // The turn has ended already, as at its timeout, and so have its saved secrets. Only its log can still say this.
  if (owner && conditions.signal?.aborted) {
    const notices = [new Redactor(secretsOf(Object.entries(conditions.env))).text(reason)];
    dispatch(runtime, { type: "WorktreeChanged", id: owner.id, changes: {}, notices });
  }
  throw new OrcrError("agent_failed", `The worktree of ${agent.path} could not be set up. ${reason}`, {
    hint: `Start anew with another --setup, or mend what this one needs and try it again: orcr agent resume /${agent.path} --recover PROMPT`,
    details: { reason },
  });
}

/** A checkout can take minutes, and a kill or an interrupt must not wait for it. */
function watchForRelease({ store, home }: Runtime, { id }: AgentRow): Disposable & { signal: AbortSignal } {
  const release = new AbortController();
  const look = (): void => {
    if (store.attempts.openOf(id)?.released_at) release.abort();
  };
  const unlisten = listen(home.runnerBell, look);
  look();
  return { signal: release.signal, [Symbol.dispose]: unlisten };
}

/** Runs `work` outside a turn with the agent's worktree checked out, also if it had been cleaned up. */
export async function borrowWorktree<Result>(
  runtime: Runtime,
  agent: AgentRow,
  env: Environment,
  work: () => Promise<Result>,
): Promise<Result> {
  const owner = ownerOf(runtime.store, agent);
  if (!owner || runtime.sandboxed) return work();
  const { checkOut, withWorktreeLock } = await import("./checkout.js");
  try {
    return await withWorktreeLock(runtime, owner, () => checkOut(runtime, owner, env).then(work));
  } finally {
    await leaveWorktrees(runtime, [agent.id]);
  }
}

/** Waits until a running turn's worktree exists, so that the caller can use its path. A queued turn has none yet. */
export async function worktreeMade({ runtime, signal }: Call, { id, agent_id }: TurnRow): Promise<void> {
  const { store } = runtime;
  const made = (): boolean => {
    const owner = findOwner(store, agent_id);
    return !owner || isPresent(owner.worktree) || store.turns.get(id).status !== "running";
  };
  await until(runtime, made, { waitMs: null, signal });
}

/** Cleans up the worktrees that these agents worked in, unless they are needed. */
export async function leaveWorktrees(runtime: Runtime, agentIds: string[]): Promise<void> {
  const { store } = runtime;
  const agents = agentIds.flatMap((id) => store.agents.find(id) ?? []);
  const owners = agents.flatMap((agent) => (agent.ended_at !== null && ownerOf(store, agent)?.id) || []);
  if (owners.length > 0) await (await import("./cleanup.js")).cleanUpWorktrees(runtime, owners);
}
