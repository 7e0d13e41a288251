import type { InputRow } from "../../store/inputs.js";
import type { TurnRow } from "../../store/turns.js";
import { conceal } from "../secrets/redaction.js";
import { logForAgent, type Tx, wakeRunners } from "../transaction/tx.js";

/** Queues something for the turn's runner, and returns its id. */
export function addInput(tx: Tx, turn: TurnRow, input: Pick<InputRow, "kind"> & Partial<InputRow>): number {
  const defaults = { state: "pending", sender: "orcr", created_at: tx.now } as const;
  if (turn.status === "running") wakeRunners(tx);
  const text = conceal(tx, turn.agent_id, input.text ?? "");
  const answer = input.answer && conceal(tx, turn.agent_id, input.answer);
  return tx.store.inputs.insert({ ...defaults, agent_id: turn.agent_id, turn_id: turn.id, ...input, text, answer });
}

export function isMail(input: InputRow): boolean {
  return input.kind === "mail" || input.kind === "notice";
}

/** What becomes of mail is an event, so that its sender can find out. */
export function setInputState(tx: Tx, input: InputRow, state: InputRow["state"], more: Partial<InputRow> = {}): void {
  tx.store.inputs.update(input, { state, ...more });
  if (!isMail(input) || input.agent_id === null) return;
  logForAgent(tx, input.agent_id, { type: "mail", data: { id: input.id, from: input.sender, state } });
}
