import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import type { Tx } from "../transaction/tx.js";
import { addInput, isOwn, setInputState } from "../turns/inputs.js";

// What a session is given when its turn goes on after an outage.

const GO_ON = {
  limit: "A usage limit cut you off, and has now lifted. Go on with the last request from where you were.",
  retry: "A passing fault of the model's service cut you off. Go on with the last request from where you were.",
};

/** A caller who has asked for the turn to stop gets its failure at once, and no further try. */
export function isCalledOff(store: StoreReader, turn: TurnRow): boolean {
  return store.inputs.allOfTurn(turn).some(({ kind }) => kind === "interrupt");
}

/** What this attempt has handed over, and its provider has not acknowledged. A lost "go on" doesn't matter. */
export function unacknowledged(store: StoreReader, turn: TurnRow): InputRow[] {
  const isGoOn = (input: InputRow): boolean => isOwn(input) && Object.values(GO_ON).includes(input.text);
  return store.inputs.ofTurn(turn, "sent").filter((input) => !input.steer && !isGoOn(input));
}

/** Queues again what certainly never reached the model. If the model has had everything, it is told to go on. */
export function queueNextPrompt(tx: Tx, turn: TurnRow, after: keyof typeof GO_ON): void {
  retakeMail(tx, turn);
  const inputs = tx.store.inputs.allOfTurn(turn);
  const unsent = inputs.slice(inputs.findLastIndex(({ state }) => state !== "dropped" && state !== "pending") + 1);
  for (const input of unsent) if (input.state === "dropped") setInputState(tx, input, "pending");
  if (unsent.length === 0) addInput(tx, turn, { kind: "prompt", text: GO_ON[after] });
}

/** Mail that began the turn and never reached the model has gone back to the mailbox, and left the turn with no input. */
export function retakeMail({ store: { inputs } }: Tx, turn: TurnRow): void {
  if (inputs.allOfTurn(turn).length > 0) return;
  for (const letter of inputs.unread(turn.agent_id)) inputs.update(letter, { turn_id: turn.id, steer: false });
}
