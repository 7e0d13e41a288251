import type { AgentStatus, ExitReason } from "../../contract/vocabulary.js";
import type { AgentRow } from "../../store/agents.js";
import { logForAgent, type Tx } from "../transaction/tx.js";
import { type Move, requireLegal } from "./move.js";

/** The statuses of an agent that has an open turn, or whose turn has ended in this very transaction. */
const BUSY = ["queued", "starting", "working", "blocked"] as const;
const AT_REST = ["idle", "parked"] as const;

/** Every way in which an agent's status can change. It starts as `idle`, and mostly follows its turn. */
export const AGENT_MOVES = {
  TurnQueued: {
    from: [...AT_REST, ...BUSY],
    to: "queued",
    when: "It gets a turn, or its turn is answered or deferred",
  },
  RunnerStarting: { from: ["queued"], to: "starting", when: "Its turn is admitted" },
  TurnUnderWay: {
    from: ["queued", "starting", "working"],
    to: "working",
    when: "The provider has the prompt, or is still there for an answer",
  },
  TurnBlocked: { from: BUSY, to: "blocked", when: "Its turn blocks" },
  TurnOver: { from: BUSY, to: "idle", when: "Its turn completes or is interrupted, and no mail waits" },
  Parked: { from: ["idle"], to: "parked", when: "It has been idle for `park_after`" },
  Ended: {
    from: [...AT_REST, ...BUSY],
    to: "ended",
    when: "Its turn fails or times out, or it is killed, reaped or done under `--gc immediate`",
  },
  Lost: { from: BUSY, to: "lost", when: "Its turn is lost" },
  Resumed: { from: ["ended", "lost"], to: "queued", when: "`agent resume`, `agent send` or a key gives it a new turn" },
  Reopened: { from: ["ended", "lost"], to: "idle", when: "`agent attach` opens its session" },
} as const satisfies Record<string, Move<AgentStatus>>;

/** Changes an agent's status, logs that, and clears what belonged to the old one. Returns the agent as it is then. */
export function moveAgent(
  tx: Tx,
  id: string,
  name: keyof typeof AGENT_MOVES,
  exit_reason: ExitReason | null = null,
): AgentRow {
  const agent = tx.store.agents.get(id);
  const status = AGENT_MOVES[name].to;
  requireLegal(agent.path, agent.status, name, AGENT_MOVES[name]);
  if (agent.status === status) return agent;
  logForAgent(tx, id, { type: "status", data: { status, exit_reason } });
  return tx.store.agents.move(agent, status, { exit_reason, activity: null, gc_at: null });
}
