import { randomUUID } from "node:crypto";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import type { Owner } from "../../core/turns/worktree.js";
import { withoutGitLocation } from "../../git/shared/git.js";
import type { Call } from "../runtime/call.js";
import { runCommand } from "../runtime/user-command.js";
import { makeCheckout, removeTrial, trialOf, withRepositoryLock } from "../worktrees/checkout.js";
import { runSetup } from "../worktrees/setup.js";

/** Runs a check on a commit, in a checkout that is made ready as the agent's worktree was. Gives why it failed. */
export async function checkCommit(
  { runtime, signal, ...call }: Call,
  owner: Owner,
  commit: string,
  check: string,
): Promise<string | null> {
  const trial = trialOf(owner);
  const { cwd } = trial.settings;
  const env = { ...withoutGitLocation(call.env), PWD: cwd, [LAUNCH_VARIABLE]: randomUUID() };
  const conditions = { cwd, env, signal, tethered: true };
  try {
    await makeCheckout(runtime, trial, ["--detach", commit], call.env, signal);
    const reason = (await runSetup(trial, conditions)) ?? (await runCommand("check", check, conditions));
    signal.throwIfAborted();
    return reason;
  } finally {
    await withRepositoryLock(trial.worktree, () => removeTrial(owner, call.env));
  }
}
