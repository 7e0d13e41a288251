import { MAIN } from "../../contract/path.js";
import type { AgentRow } from "../../store/agents.js";
import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { runAbove } from "../rights/lineage.js";
import { conceal, reveal } from "../secrets/redaction.js";
import { logForAgent, type Tx, wakeRunners } from "../transaction/tx.js";

const OWN_SENDER = "orcr";

/** Queues something for the turn's runner, and returns its id. */
export function addInput(tx: Tx, turn: TurnRow, input: Pick<InputRow, "kind"> & Partial<InputRow>): number {
  const defaults = { state: "pending", sender: OWN_SENDER, created_at: tx.now } as const;
  if (turn.status === "running") wakeRunners(tx);
  const text = conceal(tx, turn.agent_id, input.text ?? "");
  const answer = input.answer && conceal(tx, turn.agent_id, input.answer);
  return tx.store.inputs.insert({ ...defaults, agent_id: turn.agent_id, turn_id: turn.id, ...input, text, answer });
}

/** Whether orcr wrote it, to have the agent go on or mend its answer. */
export function isOwn({ sender, sender_id }: InputRow): boolean {
  return sender === OWN_SENDER && sender_id === null;
}

/** The input as the model gets it: with its secrets, and if it is mail, with its sender. */
export function textOf(store: StoreReader, agent: AgentRow, input: InputRow): string {
  const text = reveal(store, agent.id, input.text);
  if (!isMail(input) || input.raw) return text;
  // To an agent in a run, plain `main` is the run.
  const sender = input.sender === MAIN && !runAbove(store, agent) ? MAIN : `/${input.sender}`;
  return `[${input.kind === "mail" ? "message" : "notice"} from ${sender}]\n${text}`;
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
