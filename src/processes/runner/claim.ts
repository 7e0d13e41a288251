import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "../../contract/errors.js";
import type { Event } from "../../core/apply.js";
import type { AttemptEnd } from "../../core/attempts/end.js";
import type { AgentAndTurn } from "../../core/transaction/tx.js";
import { touchLock } from "../../os/locks/lock.js";
import { AttemptProcesses } from "../../services/cleanup/leftovers.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import type { AttemptRow } from "../../store/attempts.js";
import { isStoreFault } from "../../store/database.js";
import { ChangeTracker } from "./change-tracker.js";

const RETRY_MS = 500;

/** The attempt that this runner has claimed in `runWorker`. Any verb can release it, which ends its right to report. */
export class Claim {
  readonly processes: AttemptProcesses;
  readonly changes: ChangeTracker;
  /** An end that the store could not take, as on a full disk. */
  private unrecorded: Event<AttemptEnd["type"]> | null = null;

  constructor(
    readonly runtime: Runtime,
    readonly attempt: AttemptRow,
  ) {
    this.processes = new AttemptProcesses(runtime, attempt, "runner");
    this.changes = new ChangeTracker(runtime, attempt);
  }

  get valid(): boolean {
    return this.unrecorded === null && this.runtime.store.attempts.find(this.attempt.id)?.released_at === null;
  }

  read(): AgentAndTurn {
    const { agents, turns } = this.runtime.store;
    return { agent: agents.get(this.attempt.agent_id), turn: turns.get(this.attempt.turn_id) };
  }

  /** Reports how the attempt has ended, with the processes that its tools have left. */
  end(end: AttemptEnd): void {
    if (this.valid) this.record({ ...end, attemptId: this.attempt.id, tools: this.processes.tools() });
  }

  fail(error: Failure): void {
    this.end({ type: "AttemptFailed", error });
  }

  /** Tries again to record the end, if that failed. After `stall_timeout` the turn is left to be found lost. */
  async flush(): Promise<void> {
    const { home, config } = this.runtime;
    for (const start = performance.now(); this.unrecorded; ) {
      if (performance.now() - start > config.stall_timeout) throw new Error("The store would not take the outcome.");
      touchLock(home.lockFile(this.attempt.id));
      await sleep(RETRY_MS);
      this.record(this.unrecorded);
    }
  }

  private record(event: Event<AttemptEnd["type"]>): void {
    this.unrecorded = null;
    try {
      dispatch(this.runtime, event);
    } catch (thrown) {
      if (!isStoreFault(thrown)) throw thrown;
      this.unrecorded = event;
    }
  }
}
