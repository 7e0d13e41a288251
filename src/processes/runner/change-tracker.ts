import { setImmediate } from "node:timers/promises";
import { mayWrite, type Permissions } from "../../contract/vocabulary.js";
import { loadEnvironment } from "../../core/secrets/environment.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import type { Measurement } from "../../core/turns/snapshots.js";
import { touchLock } from "../../os/locks/lock.js";
import type { Redactor } from "../../os/secrets/redactor.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import type { AttemptRow } from "../../store/attempts.js";

const HEARTBEAT_MS = 1000;

/** Takes the snapshot of an attempt's folder, and measures its changes. For a read-only agent it does nothing. */
export class ChangeTracker {
  /** While it is true, the provider must be given nothing to do. */
  isSnapshotting = false;
  snapshotTaken: Promise<unknown> = Promise.resolve();
  /** Made at the start, since a kill deletes the agent's secrets. */
  private redactor: Redactor | undefined;
  private readonly abandoned = new AbortController();

  constructor(
    private readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
  ) {}

  begin(): void {
    const { runtime, attempt } = this;
    if (!runtime.store.turns.get(attempt.turn_id).changes_due) return;
    const env = loadEnvironment(runtime.store, attempt.agent_id);
    this.redactor = redactorOf(runtime.store, attempt.agent_id);
    this.isSnapshotting = true;
    // The provider is spawned first, so that it starts up meanwhile.
    this.snapshotTaken = setImmediate()
      .then(() => import("../../services/snapshots/measure.js"))
      .then(({ snapshotTurn }) => snapshotTurn(runtime, attempt.turn_id, env, this.abandoned.signal))
      // With no snapshot the turn goes on, and its changes are unknown.
      .catch(() => {})
      .finally(() => {
        this.isSnapshotting = false;
      });
  }

  /** Begins, and says so, if the agent has only now been given these permissions to write. */
  beginIfAllowed(permissions: Permissions): boolean {
    if (this.redactor || !mayWrite(permissions)) return false;
    dispatch(this.runtime, { type: "WritingAllowed", attemptId: this.attempt.id });
    this.begin();
    return this.isSnapshotting;
  }

  /** Null if nothing is due. */
  async measure(): Promise<Measurement | null> {
    const { runtime, attempt } = this;
    if (!runtime.store.turns.find(attempt.turn_id)?.changes_due) return null;
    // A sweep would take a runner that stays long after its turn to be stuck.
    const heartbeat = setInterval(() => touchLock(runtime.home.lockFile(attempt.id)), HEARTBEAT_MS);
    try {
      this.abandoned.abort();
      await this.snapshotTaken;
      const { measureTurn } = await import("../../services/snapshots/measure.js");
      return await measureTurn(runtime, attempt.turn_id, this.redactor ?? redactorOf(runtime.store, attempt.agent_id));
    } finally {
      clearInterval(heartbeat);
    }
  }
}
