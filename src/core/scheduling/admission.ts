import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { spentBudget } from "../limits/budgets.js";
import { limitAhead } from "../outages/quotas.js";
import { moveAgent } from "../states/agent.js";
import { moveTurn } from "../states/turn.js";
import { schedule, type Tx, wakeRunners } from "../transaction/tx.js";
import { openAttempt } from "../turns/attempts.js";
import { noteSharing } from "../turns/snapshots.js";
import { runBacklog } from "./backlog.js";
import { applyTeamRules } from "./teams.js";
import { awaitedBy } from "./wait-graph.js";

interface Admission {
  turn: TurnRow;
  lender: TurnRow | null;
}

/** Ends every transaction: starts each queued turn that there is a slot for, unless a budget or a usage limit stops it. */
export function admit(tx: Tx): void {
  const next = (): Admission | null => nextAdmission(tx.store, tx.config.max_live, tx.now);
  runBacklog(tx);
  applyTeamRules(tx);
  for (let admission = next(); admission; admission = next()) {
    const { turn, lender } = admission;
    const agent = tx.store.agents.get(turn.agent_id);
    const error = spentBudget(tx, agent);
    if (error || limitAhead(tx, { agent, turn }, tx.now)) {
      schedule(tx, error ? { do: "fail", error } : { do: "avoid_limit" }, [agent.ordinal]);
      if (runBacklog(tx)) return;
      applyTeamRules(tx);
    } else startTurnNow(tx, turn, lender);
  }
}

/** An awaited turn takes its waiter's slot, so that no chain of waits can deadlock. The rest go in order. */
export function nextAdmission(store: StoreReader, maxLive: number, now: number): Admission | null {
  const oldest = store.turns.nextAdmissible(now);
  if (!oldest) return null;
  for (const lender of store.turns.freeLenders()) {
    const turn = store.turns.nextAdmissibleOf(awaitedBy(store, lender.agent_id), now);
    if (turn) return { turn, lender };
  }
  return store.turns.slotsInUse() < maxLive ? { turn: oldest, lender: null } : null;
}

export function startTurnNow(tx: Tx, turn: TurnRow, lender: TurnRow | null = null): void {
  moveTurn(tx, turn, "Admitted", {
    lender_id: lender?.id ?? null,
    not_before: null,
    started_at: turn.started_at ?? tx.now,
    deadline_at: turn.time_left_ms === null ? null : tx.now + turn.time_left_ms,
  });
  // An answered turn may still have the runner whose provider asked the question.
  const hasRunner = tx.store.attempts.activeOf(turn.agent_id) !== null;
  moveAgent(tx, turn.agent_id, hasRunner ? "TurnUnderWay" : "RunnerStarting");
  if (hasRunner) {
    noteSharing(tx, turn);
    wakeRunners(tx);
  } else openAttempt(tx, turn);
}
