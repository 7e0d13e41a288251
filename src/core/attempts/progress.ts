import type { Blocked } from "../../contract/session.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { AgentAndTurn } from "../transaction/tx.js";

/** How far an attempt's session has come. The runner passes it with each event, and gets the next one back. */
export interface Progress {
  attemptId: string;
  /** The session that the provider was asked to resume. */
  resumedId: string | null;
  /** The session that the provider says it has opened. */
  sessionId: string | null;
  /** Whether the provider can take a prompt. */
  ready: boolean;
  /** Whether it has been sent this attempt's prompt. It never is for a turn that a person began. */
  prompted: boolean;
  /** Whether it has acknowledged a prompt. */
  delivered: boolean;
  /** Whether the prompt says that earlier changes were undone or put back. */
  tellsOfUndo: boolean;
  /** Whether the provider is waiting for an answer. */
  asking: boolean;
  /** The ids of the inputs in each message that the provider has yet to acknowledge. */
  unacknowledged: Record<string, number[]>;
  /** A tool call that was approved after its process had gone, and that the model has been told to make again. */
  approved: Blocked | null;
  /** How many messages, tool calls and notices have been logged. */
  logged: number;
  /** What the turn's earlier attempts used. */
  before: Pick<TurnRow, "usage" | "requests">;
}

/** A `paced` session says itself when it is ready. Any other takes the prompt at once. */
export function initialProgress(attemptId: string, { agent, turn }: AgentAndTurn, paced: boolean): Progress {
  return {
    attemptId,
    resumedId: agent.session_id,
    sessionId: null,
    ready: !paced,
    prompted: false,
    delivered: false,
    tellsOfUndo: false,
    asking: false,
    unacknowledged: {},
    approved: null,
    logged: 0,
    before: { usage: turn.usage, requests: turn.requests },
  };
}

/** The attempt's agent and turn, or null once it has been released and its runner can change neither. */
export function activeRows({ agents, attempts, turns }: StoreReader, attemptId: string): AgentAndTurn | null {
  const attempt = attempts.find(attemptId);
  return attempt?.released_at === null
    ? { agent: agents.get(attempt.agent_id), turn: turns.get(attempt.turn_id) }
    : null;
}
