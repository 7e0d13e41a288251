import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "../../contract/errors.js";
import type { Permissions } from "../../contract/vocabulary.js";
import type { Tx } from "../../core/transaction/tx.js";
import { settleTurn } from "../../core/turns/settle.js";
import { touchLock } from "../../os/lock.js";
import { Processes } from "../../services/cleanup/attempt-processes.js";
import { transition } from "../../services/runtime/dispatch.js";
import type { Runtime } from "../../services/runtime/runtime.js";
import type { AgentRow } from "../../store/agents.js";
import type { AttemptRow } from "../../store/attempts.js";
import { isStoreFault } from "../../store/database.js";
import type { TurnRow } from "../../store/turns.js";

export interface Rows {
  agent: AgentRow;
  turn: TurnRow;
}

/** What an attempt's end does to its turn: settle it, block it, retry it or defer it. */
export type Conclusion = (tx: Tx, rows: Rows) => void;

const RETRY_MS = 500;

/** A runner's right to write to its turn, which any verb can take away. */
export class Claim {
  readonly processes: Processes;
  /** A conclusion that the store could not take, as on a full disk. */
  private owed: Conclusion | null = null;

  constructor(
    readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
  ) {
    this.processes = new Processes(runtime, attempt, "runner");
  }

  get held(): boolean {
    return this.owed === null && this.runtime.store.attempts.find(this.attempt.id)?.released_at === null;
  }

  /** Tells `agent mode`, which waits for that, what permissions the provider now has. */
  confirm(permissions: Permissions): void {
    const { attempts } = this.runtime.store;
    if (!attempts.find(this.attempt.id)?.outdated) return;
    this.write((_tx, { agent }) => {
      if (agent.settings.permissions === permissions) attempts.update(this.attempt, { outdated: false });
    });
  }

  read(): Rows {
    const { agents, turns } = this.runtime.store;
    return { agent: agents.get(this.attempt.agent_id), turn: turns.get(this.attempt.turn_id) };
  }

  /** Does nothing once the claim is lost. */
  write<Result>(change: (tx: Tx, rows: Rows) => Result): Result | undefined {
    return transition(this.runtime, (tx) => (this.held ? change(tx, this.read()) : undefined));
  }

  /** Ends the attempt, and lists in its turn the processes that will be stopped with it. */
  conclude(conclusion: Conclusion): void {
    if (!this.held) return;
    const leftovers = this.processes.look();
    this.writeOrOwe((tx, rows) => {
      conclusion(tx, rows);
      this.processes.note(tx, leftovers);
    });
  }

  fail(error: Failure): void {
    this.conclude((tx, { turn }) => settleTurn(tx, turn, { status: "failed", error }));
  }

  /** Offers the store what it is owed until it takes that. After `stall_timeout` the turn is left to be found lost. */
  async payOff(): Promise<void> {
    const { home, config } = this.runtime;
    for (const start = performance.now(); this.owed; ) {
      if (performance.now() - start > config.stall_timeout) throw new Error("The store would not take the outcome.");
      touchLock(home.lockFile(this.attempt.id));
      await sleep(RETRY_MS);
      this.writeOrOwe(this.owed);
    }
  }

  private writeOrOwe(conclusion: Conclusion): void {
    this.owed = null;
    try {
      this.write(conclusion);
    } catch (thrown) {
      if (!isStoreFault(thrown)) throw thrown;
      this.owed = conclusion;
    }
  }
}
