import { type Failure, failure } from "../../contract/errors.js";
import type { InputRow } from "../../store/inputs.js";
import type { Columns } from "../../store/table.js";
import type { TurnRow } from "../../store/turns.js";
import { markTold } from "../changes/undo.js";
import { moveAgent } from "../states/agent.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import { isMail, setInputState } from "../turns/inputs.js";
import type { Progress } from "./progress.js";

// What is known of which session a provider has opened, and whether a message has reached it.

/** Returns a failure if the provider has opened another session than the one that it was asked to resume. */
export function recordSession(
  tx: Tx,
  progress: Progress,
  { agent, turn }: AgentAndTurn,
  { id, model }: { id: string; model: string | null },
): Failure | null {
  const { resumedId } = progress;
  const strayed = resumedId !== null && id !== resumedId;
  // A person at the pane is free to begin another conversation.
  const restarted = strayed && turn.origin === "person";
  if (strayed && !restarted && progress.sessionId === null) {
    return failure("continuity_unverified", `${agent.provider} was asked to resume ${resumedId}, but opened ${id}.`, {
      hint: "Start a new agent, and give it the context that it needs.",
      details: { expected: resumedId, got: id },
    });
  }
  progress.sessionId = id;
  const session_id = progress.delivered ? id : agent.session_id;
  tx.store.agents.update(agent, { reported_model: model ?? agent.reported_model, session_id });
  const forked = agent.forked_session_id !== null && turn.number === 1;
  tx.store.turns.update(turn, {
    model,
    continuity: restarted ? "new" : (turn.continuity ?? (forked ? "forked" : "verified")),
  });
  log(tx, turn, { type: "session", data: { session_id: id, model } });
  return null;
}

export function recordDelivered(tx: Tx, progress: Progress, { agent, turn }: AgentAndTurn, messageId: string): void {
  for (const input of acknowledged(tx, progress, messageId)) setInputState(tx, input, "confirmed");
  if (progress.delivered) return;
  progress.delivered = true;
  if (progress.tellsOfUndo) markTold(tx, agent.id);
  // A session that never took a prompt may not have been saved, so only now does it become the agent's.
  tx.store.agents.update(agent, { session_id: progress.sessionId });
  if (turn.delivery !== "confirmed") setDelivery(tx, turn, "confirmed", { delivered_at: tx.now });
  if (turn.status === "running") moveAgent(tx, agent.id, "TurnUnderWay");
}

/** The message certainly didn't reach the model, so its mail waits for the next turn. */
export function recordUndelivered(tx: Tx, progress: Progress, turn: TurnRow, messageId: string): void {
  for (const input of acknowledged(tx, progress, messageId)) {
    if (isMail(input)) setInputState(tx, input, "pending", { turn_id: null, steer: false });
    else setInputState(tx, input, "dropped");
  }
  if (turn.delivery === "unknown") setDelivery(tx, turn, "not_sent");
}

export function setDelivery(tx: Tx, turn: TurnRow, delivery: TurnRow["delivery"], more: Columns<TurnRow> = {}): void {
  tx.store.turns.update(turn, { delivery, ...more });
  log(tx, turn, { type: "delivery", data: { delivery } });
}

/** The inputs that the message carried. */
function acknowledged({ store }: Tx, { unacknowledged }: Progress, messageId: string): InputRow[] {
  const ids = unacknowledged[messageId] ?? [];
  delete unacknowledged[messageId];
  return ids.map((id) => store.inputs.get(id));
}
