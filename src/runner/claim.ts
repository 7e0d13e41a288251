import type { Runtime } from "../agents/runtime.js";
import { transition } from "../agents/transition.js";
import type { Tx } from "../agents/tx.js";
import type { Permissions } from "../contract/vocabulary.js";
import type { AgentRow } from "../store/agents.js";
import type { AttemptRow } from "../store/attempts.js";
import type { TurnRow } from "../store/turns.js";

export interface Rows {
  agent: AgentRow;
  turn: TurnRow;
}

/** A runner's right to write to its turn, which any verb can take away. */
export class Claim {
  constructor(
    readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
  ) {}

  get held(): boolean {
    return this.runtime.store.attempts.find(this.attempt.id)?.released_at === null;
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
}
