import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { isBeingStaged, type Staged, type TeamPlan } from "../../core/requests/stage-team.js";
import type { Started } from "../../core/requests/start.js";
import { takeLock } from "../../os/lock.js";
import type { Call } from "../runtime/call.js";
import { dispatchWhole, drainBacklog, inSlices } from "../runtime/slices.js";
import { until } from "../waits/until.js";

/** Stages the team's turns, and returns them once it is whole. If that fails halfway, it withdraws them all. */
export async function queueTeam(call: Call, rules: Omit<TeamPlan, "caller" | "lock">): Promise<Started[]> {
  const { runtime, signal, caller } = call;
  const { store, home } = runtime;
  const plan = { ...rules, caller, lock: randomUUID() };
  const lock = takeLock(home.lockFile(plan.lock), 1000);
  const members: Started[] = [];
  let before: Staged | null = null;
  try {
    while (members.length === 0) {
      // What a killed caller staged would count against the limits on agents.
      if (store.teams.all().some((team) => team.staged_after !== null && team.lock === null))
        await drainBacklog(runtime, 0);
      // Another call with the same key may be staging the team.
      await until(runtime, () => !isBeingStaged(store, plan.name), { waitMs: null, signal });
      await inSlices(
        runtime,
        () => {
          signal.throwIfAborted();
          return { type: "TeamStaged", plan, before };
        },
        ({ staged, started, more }) => {
          before = staged;
          members.push(...started);
          return more;
        },
      );
    }
    return members;
  } catch (thrown) {
    // If the store is what failed, a later sweep finds the lock free and does this.
    if (before) await dispatchWhole(runtime, { type: "TeamAbandoned", lock: plan.lock }).catch(() => {});
    throw thrown;
  } finally {
    rmSync(home.lockFile(plan.lock), { force: true });
    lock?.release();
  }
}
