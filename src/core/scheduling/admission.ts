import type { Store } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { spentBudget } from "../limits/budgets.js";
import { schedule, setStatus, type Tx } from "../transaction/tx.js";
import { openAttempt } from "../turns/attempts.js";
import { workOff } from "./backlog.js";
import { steerTeams } from "./teams.js";
import { awaitedBy } from "./wait-graph.js";

interface Admission {
  turn: TurnRow;
  lender: TurnRow | null;
}

/** Starts every queued turn that there is a slot for. One whose budget ran out in the queue starts no provider. */
export function admit(tx: Tx): void {
  const next = (): Admission | null => nextAdmission(tx.store, tx.config.max_live, tx.now);
  workOff(tx);
  steerTeams(tx);
  for (let admission = next(); admission; admission = next()) {
    const { turn, lender } = admission;
    const node = tx.store.nodes.get(turn.agent_id);
    const error = spentBudget(tx, node);
    if (error) {
      schedule(tx, { do: "fail", error }, [node.ordinal]);
      if (workOff(tx)) return;
      steerTeams(tx);
    } else startTurnNow(tx, turn, lender);
  }
}

/** An awaited turn takes its waiter's slot, so that no chain of waits can deadlock. The rest go in order. */
export function nextAdmission(store: Store, maxLive: number, now: number): Admission | null {
  const oldest = store.turns.nextAdmissible(now);
  if (!oldest) return null;
  for (const lender of store.turns.freeLenders()) {
    const turn = store.turns.nextAdmissibleOf(awaitedBy(store, lender.agent_id), now);
    if (turn) return { turn, lender };
  }
  return store.turns.slotsInUse() < maxLive ? { turn: oldest, lender: null } : null;
}

export function startTurnNow(tx: Tx, turn: TurnRow, lender: TurnRow | null = null): void {
  tx.store.turns.update(turn, {
    status: "running",
    lender_id: lender?.id ?? null,
    not_before: null,
    started_at: turn.started_at ?? tx.now,
    deadline_at: turn.time_left_ms === null ? null : tx.now + turn.time_left_ms,
  });
  // An answered turn may still have the runner that held its question.
  const held = tx.store.attempts.activeOf(turn.agent_id) !== null;
  setStatus(tx, turn.agent_id, held ? "working" : "starting");
  if (held) tx.wakeRunners = true;
  else openAttempt(tx, turn);
}
