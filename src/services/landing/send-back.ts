import { listPaths } from "../../contract/changes.js";
import { printable } from "../../contract/clip.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import { PLAIN_TURN } from "../../core/turns/open.js";
import { findOwner, type Owner } from "../../core/turns/worktree.js";
import { refOf } from "../../git/branches/commits.js";
import { toBytePath } from "../../os/byte-paths.js";
import type { Call } from "../runtime/call.js";
import { requireMayDirect } from "../runtime/caller.js";
import { resumeAgent } from "../start/start.js";
import { awaitStarted } from "../waits/await-turns.js";
import { checkOut, withWorktreeLock } from "../worktrees/checkout.js";
import { gitIn } from "../worktrees/git.js";
import { type Outcome, withSquashed } from "./attempt.js";
import type { Destination } from "./destination.js";
import { mergeInto } from "./resolve.js";

/** Gives the agent a turn to mend what kept its work from landing. Gives why that turn didn't complete, or null. */
export async function sendBack(
  call: Call,
  id: string,
  destination: Destination,
  outcome: Extract<Outcome, { reason: string }>,
): Promise<string | null> {
  const { runtime } = call;
  const { git, into, env } = destination;
  const owner = findOwner(runtime.store, id) as Owner;
  const conflicts = outcome.status === "conflict" ? outcome.conflicts : [];
  const what =
    outcome.status === "conflict"
      ? `That has left conflicts in these files, named from the top of the worktree: ${printable(listPaths(conflicts, 200))}. Edit them so that they keep what both sides meant, and remove the conflict markers.`
      : `The result fails. ${outcome.reason}\n\nMend that.`;
  const prompt = `Your work could not be landed, so ${into} has been merged into your worktree. ${what} Don't commit, and don't abort the merge: that is done for you.`;
  try {
    requireMayDirect(call, owner.settings);
    await withWorktreeLock(runtime, owner, async () => {
      await checkOut(runtime, owner, env, call.signal);
      const head = await git.run(["rev-parse", "--verify", refOf(into)]);
      const tip = await (await gitIn(owner, env)).run(["rev-parse", "--verify", "HEAD"]);
      await mergeInto(call, owner, await withSquashed(destination, owner, head, tip), conflicts.map(toBytePath), env);
    });
    const request = { prompt, raw: false, options: PLAIN_TURN, env: {}, key: null, workItem: null, awaited: true };
    const started = await resumeAgent(call, owner, request, true);
    const { error } = await awaitStarted(call, started, { waitMs: null, failBlocked: true });
    call.signal.throwIfAborted();
    return error && `Its turn to mend that did not complete: ${error.message}`;
  } catch (thrown) {
    if (call.signal.aborted || !(thrown instanceof OrcrError)) throw thrown;
    return `It could not be sent back: ${messageOf(thrown)}`;
  }
}
