import type { TurnStatus } from "../../contract/vocabulary.js";
import type { Columns } from "../../store/table.js";
import type { TurnRow } from "../../store/turns.js";
import type { Tx } from "../transaction/tx.js";
import { type Move, requireLegal } from "./move.js";

/** A provider goes on talking while its turn is blocked, or is queued after an answer. So it can end any open turn. */
const OPEN = ["queued", "running", "blocked"] as const;

/**
 * Every way in which a turn's status can change. It starts as `queued`. Search for a move's name to find its rules.
 * A blocked turn has no timeout, and stays blocked when its runner dies or gives up waiting for the answer.
 */
export const TURN_MOVES = {
  Admitted: { from: ["queued"], to: "running", when: "A slot is free, or a person has begun the turn in its pane" },
  InputNeeded: { from: OPEN, to: "blocked", when: "The provider asks a question, or for an approval" },
  LimitOrLoginMet: { from: OPEN, to: "blocked", when: "It meets a usage limit or a bad login" },
  Answered: { from: ["blocked"], to: "queued", when: "`agent answer`, or a person types a prompt in the pane" },
  RequestWithdrawn: { from: ["blocked"], to: "queued", when: "The provider stops waiting for the answer" },
  Deferred: {
    from: ["queued", "running"],
    to: "queued",
    when: "It waits out a usage limit or a transient failure, or falls back",
  },
  Completed: { from: OPEN, to: "completed", when: "The provider answers, and any `--schema` and `--check` pass" },
  Failed: {
    from: OPEN,
    to: "failed",
    when: "The provider fails or is slow to start, a guard stops the turn, or its last answer is rejected",
  },
  Interrupted: {
    from: OPEN,
    to: "interrupted",
    when: "`agent interrupt` or a signal to its caller; unless blocked, also `--fail-fast` or its run's halt",
  },
  Replaced: {
    from: ["blocked"],
    to: "interrupted",
    when: "A new prompt takes the place of an answer, or a new team takes its path",
  },
  Killed: { from: OPEN, to: "killed", when: "`agent kill`, or the agent or run that owns it ends" },
  TimedOut: { from: ["running"], to: "timed_out", when: "`--timeout` or `stall_timeout` has passed" },
  RunnerLost: { from: ["running"], to: "lost", when: "Its runner dies, or none will start" },
  ProviderLost: { from: OPEN, to: "lost", when: "Its pane is closed, or its host dies" },
} as const satisfies Record<string, Move<TurnStatus>>;

export type TurnMove = keyof typeof TURN_MOVES;

/** Changes a turn's status, and these other columns with it. Returns the turn as it is then. */
export function moveTurn({ store }: Tx, turn: TurnRow, name: TurnMove, changes: Columns<TurnRow> = {}): TurnRow {
  requireLegal(`turn ${turn.id}`, store.turns.statusOf(turn.id), name, TURN_MOVES[name]);
  return store.turns.move(turn, TURN_MOVES[name].to, changes);
}
