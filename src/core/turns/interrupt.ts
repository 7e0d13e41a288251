import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { interruptedFailure } from "../failures/turn.js";
import type { Tx } from "../transaction/tx.js";
import { addInput } from "./inputs.js";
import { settleTurn } from "./settle.js";

/** If a provider is working on the turn, its runner is asked to stop it. Any other open turn is settled at once. */
export function interruptTurn(tx: Tx, { turnId }: { turnId: number }): void {
  const { attempts, inputs, turns } = tx.store;
  const turn = turns.get(turnId);
  if (turn.ended_at !== null) return;
  const prompted = turn.status === "running" && inputs.due(turn).every((input) => input.steer);
  if (prompted && attempts.activeOf(turn.agent_id)) addInput(tx, turn, { kind: "interrupt" });
  else settleInterrupted(tx, turn);
}

export function settleInterrupted(tx: Tx, turn: TurnRow, native_status = turn.native_status): void {
  settleTurn(tx, turn, "Interrupted", { error: interruptedFailure(tx.store.agents.get(turn.agent_id)), native_status });
}

/** The interrupts that the turn's runner has yet to act on. */
export function unheardInterrupts(store: StoreReader, turn: TurnRow): InputRow[] {
  return store.inputs.ofTurn(turn, "pending").filter((input) => input.kind === "interrupt");
}
