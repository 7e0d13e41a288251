import type { TurnRow } from "../../store/turns.js";
import { interruptedFailure } from "../transaction/failures.js";
import type { Tx } from "../transaction/tx.js";
import { addInput } from "./inputs.js";
import { settleTurn } from "./settle.js";

/** A turn that a provider is working on is stopped by its runner, who hears the provider out. Others stop here. */
export function interruptTurn(tx: Tx, turn: TurnRow): void {
  if (turn.ended_at !== null) return;
  const served = turn.status === "running" && tx.store.inputs.due(turn).every((input) => input.steer);
  if (served && tx.store.attempts.activeOf(turn.agent_id)) addInput(tx, turn, { kind: "interrupt" });
  else settleTurn(tx, turn, { status: "interrupted", error: interruptedFailure(tx.store.agents.get(turn.agent_id)) });
}
