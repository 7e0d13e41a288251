import type { Config } from "../../config/defaults.js";
import type { EventBody } from "../../contract/event.js";
import type { AgentStatus, ExitReason } from "../../contract/vocabulary.js";
import type { Home } from "../../os/home.js";
import type { AgentRow } from "../../store/agents.js";
import type { Task } from "../../store/backlog.js";
import type { Store } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";

/** One write transaction, and what to do in the outside world once it has committed. */
export interface Tx {
  store: Store;
  home: Home;
  config: Config;
  now: number;
  /** Attempts whose runner is to be started. */
  launches: string[];
  /** Collectors whose exporter is to be started. */
  exporters: string[];
  /** Whether some runner has something new to act on. */
  wakeRunners: boolean;
  /** How to take back what it has done to files, should it be refused halfway. */
  undos: (() => void)[];
  /** Files and folders to delete once it has committed. */
  discards: string[];
  /** How many more nodes it may take on, of a change that reaches many. */
  room: number;
  /** The first job that it has added to the backlog. */
  job: number | null;
}

/**
 * Has the task done to each of these nodes: by the end of this transaction if it has room, and else by `drain` or the
 * alarm. No turn of theirs starts meanwhile.
 */
export function schedule(tx: Tx, task: Task, ordinals: number[]): void {
  if (ordinals.length === 0) return;
  const job = tx.store.backlog.add(task, ordinals);
  tx.job = Math.min(tx.job ?? job, job);
}

export function emit(tx: Tx, turn: TurnRow, event: EventBody): void {
  tx.store.events.append(turn.agent_id, turn.number, tx.now, event);
}

/** For an event that may fall between turns. */
export function emitForAgent(tx: Tx, agentId: string, event: EventBody): void {
  tx.store.events.append(agentId, tx.store.turns.openOf(agentId)?.number ?? null, tx.now, event);
}

/** The only writer of an agent's status. It also clears what belonged to the old one. */
export function setStatus(
  tx: Tx,
  agentId: string,
  status: AgentStatus,
  exit_reason: ExitReason | null = null,
): AgentRow {
  const agent = tx.store.agents.get(agentId);
  if (agent.status === status) return agent;
  tx.store.agents.update(agent, { status, exit_reason, activity: null, gc_at: null });
  emitForAgent(tx, agentId, { type: "status", data: { status, exit_reason } });
  return agent;
}
