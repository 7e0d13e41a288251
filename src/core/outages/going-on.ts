import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Rows } from "../limits/guards.js";
import type { Tx } from "../transaction/tx.js";
import { addInput, isOwn, setInputState } from "../turns/inputs.js";

// What a session is given when its turn goes on after an outage.

/** A caller who has asked for the turn to stop gets its failure at once, and no further try. */
export function isCalledOff(store: StoreReader, turn: TurnRow): boolean {
  return store.inputs.allOfTurn(turn).some(({ kind }) => kind === "interrupt");
}

/** The requests that this attempt has handed over, and that its provider has not acknowledged. */
export function unacknowledged(store: StoreReader, { agent, turn }: Rows): InputRow[] {
  // In a session that has the request, it doesn't matter whether orcr's own "go on" arrived.
  return store.inputs.ofTurn(turn, "sent").filter((one) => !one.steer && !(isOwn(one) && agent.session_id !== null));
}

/** A rate or usage limit has turned these requests away, so no model has seen them. */
export function takeBackRefused(tx: Tx, rows: Rows): void {
  for (const input of unacknowledged(tx.store, rows)) setInputState(tx, input, "pending");
}

/** Queues again what certainly never reached the model. If the model has had everything, it gets `goOn` instead. */
export function queueNextPrompt(tx: Tx, turn: TurnRow, goOn: string): void {
  const inputs = requestsOf(tx, turn);
  const unsent = inputs.slice(inputs.findLastIndex(({ state }) => state !== "dropped" && state !== "pending") + 1);
  for (const input of unsent) if (input.state === "dropped") setInputState(tx, input, "pending");
  if (unsent.length === 0) addInput(tx, turn, { kind: "prompt", text: goOn });
}

/** All that the turn has been given, oldest first. Mail that began it and was handed back is taken again. */
export function requestsOf({ store: { inputs } }: Tx, turn: TurnRow): InputRow[] {
  if (inputs.allOfTurn(turn).length === 0)
    for (const letter of inputs.unread(turn.agent_id)) inputs.update(letter, { turn_id: turn.id, steer: false });
  return inputs.allOfTurn(turn).filter(({ kind }) => kind !== "interrupt");
}
