import { isDeepStrictEqual } from "node:util";
import type { Failure } from "../../contract/errors.js";
import type { Answer, Blocked, Message } from "../../contract/session.js";
import type { InputRow } from "../../store/inputs.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { undoNote } from "../changes/undo.js";
import { checkGuards } from "../limits/guards.js";
import { handoverNote } from "../outages/handover.js";
import { can } from "../rights/support.js";
import { reveal } from "../secrets/redaction.js";
import type { AgentAndTurn, Tx } from "../transaction/tx.js";
import { setInputState, textOf } from "../turns/inputs.js";
import { unheardInterrupts } from "../turns/interrupt.js";
import { settleTurn } from "../turns/settle.js";
import { setDelivery } from "./delivery.js";
import { activeRows, type Progress } from "./progress.js";
import { recordDenial } from "./record.js";

// What a runner hands to its provider. Each input is marked as sent before it is, so that none is ever sent twice.

/** What the runner is to give its session, now that the store has it as given. */
interface Feeding {
  progress: Progress;
  answer?: Answer;
  message?: Message;
}

/** The inputs that the session can take now. Mail may join only a turn that is under way. */
export function inputsToFeed(store: StoreReader, turn: TurnRow, { ready, delivered, asking }: Progress): InputRow[] {
  if (turn.status !== "running") return [];
  const fits = ({ steer, answer }: InputRow): boolean => (steer ? delivered : ready || (asking && answer !== null));
  return store.inputs.due(turn).filter((input) => input.kind !== "interrupt" && fits(input));
}

export function feedInputs(tx: Tx, event: { progress: Progress }): Feeding {
  const progress = structuredClone(event.progress);
  const rows = activeRows(tx.store, progress.attemptId);
  if (!rows) return { progress };
  const inputs = inputsToFeed(tx.store, rows.turn, progress);

  // An earlier answer was to a request that the provider has since withdrawn.
  const awaited = progress.asking ? inputs.findLast((input) => input.answer) : undefined;
  const answer = awaited?.answer ? reveal(tx.store, rows.agent.id, awaited.answer).reply : undefined;
  if (awaited) {
    progress.asking = false;
    setInputState(tx, awaited, "confirmed");
  }

  const rest = inputs.filter((input) => input !== awaited);
  // The answer to a dialog that has closed means nothing to the model, unless it is all that there is to go on from.
  const isToDialog = (input: InputRow): boolean => input.answer?.to.kind === "unknown";
  const stale = progress.prompted || progress.delivered || !rest.every(isToDialog) ? rest.filter(isToDialog) : [];
  for (const input of stale) setInputState(tx, input, "dropped");
  const texts = rest.filter((input) => !stale.includes(input));
  if (texts.length === 0) return { progress, answer };

  const error = texts.map((input) => noteLateVerdict(tx, progress, rows, input)).find(Boolean);
  if (!error) return { progress, answer, message: takeAsMessage(tx, progress, rows, texts) };
  settleTurn(tx, tx.store.turns.get(rows.turn.id), "Failed", { error });
  return { progress };
}

/** The runner is passing the interrupt on to its provider. */
export function hearInterrupt(tx: Tx, { attemptId }: { attemptId: string }): void {
  const turn = activeRows(tx.store, attemptId)?.turn;
  for (const input of turn ? unheardInterrupts(tx.store, turn) : []) setInputState(tx, input, "confirmed");
}

/** Whether the provider asks about the very tool call that the caller has already approved. */
export function isApproved({ approved }: Progress, { kind, tool, input }: Blocked): boolean {
  return kind === "permission" && tool === approved?.tool && isDeepStrictEqual(input, approved.input);
}

function takeAsMessage(tx: Tx, progress: Progress, { agent, turn }: AgentAndTurn, inputs: InputRow[]): Message {
  for (const input of inputs) setInputState(tx, input, "sent", { turn_id: turn.id });
  const parts = inputs.map((input) => textOf(tx.store, agent, input));
  const { schema } = turn.options;
  if (!progress.prompted && schema !== null && !can(tx, agent, "native_schema"))
    parts.push(`Reply with nothing but JSON that is valid against this JSON Schema:\n${JSON.stringify(schema)}`);
  const raw = inputs.every((input) => input.raw);
  // A slash command must stand alone in its prompt.
  const [undone, takenOver] =
    progress.prompted || raw ? [] : [undoNote(tx.store, agent.id), handoverNote(tx.store, { agent, turn })];
  parts.unshift(...[undone, takenOver].flatMap((note) => note ?? []));
  progress.tellsOfUndo ||= Boolean(undone);
  if (turn.delivery === "not_sent") setDelivery(tx, turn, "unknown");
  const id = tx.newId();
  progress.prompted = true;
  progress.unacknowledged[id] = inputs.map((input) => input.id);
  const images = inputs.some((input) => input.with_images) ? tx.store.images.ofTurn(turn.id) : [];
  return { id, text: parts.join("\n\n"), raw, images };
}

/**
 * Handles an approval or a denial whose provider has gone since it asked, and so can neither act on it nor report it.
 * Returns a failure if the turn must not go on.
 */
function noteLateVerdict(
  tx: Tx,
  progress: Progress,
  { agent, turn }: AgentAndTurn,
  { answer }: InputRow,
): Failure | null {
  if (answer?.reply.kind !== "permission") return null;
  if (answer.reply.allow) {
    progress.approved = reveal(tx.store, agent.id, answer).to;
    return null;
  }
  const denial = { type: "denied", tool: answer.to.tool ?? "", input: answer.to.input } as const;
  recordDenial(tx, turn, denial);
  return checkGuards(tx, { agent, turn: tx.store.turns.get(turn.id) }, denial);
}
