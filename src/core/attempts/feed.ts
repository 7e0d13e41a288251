import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Blocked } from "../../contract/blocked.js";
import type { Failure } from "../../contract/errors.js";
import { MAIN } from "../../contract/path.js";
import type { Claim, Rows } from "../../processes/runner/claim.js";
import { recordDenial } from "../../processes/runner/denials.js";
import { checkGuards } from "../../processes/runner/guards/index.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import type { InputRow } from "../../store/inputs.js";
import type { TurnRow } from "../../store/turns.js";
import { runAbove } from "../rights/lineage.js";
import { reveal } from "../secrets/redaction.js";
import { emit, type Tx } from "../transaction/tx.js";
import { isMail, setInputState } from "../turns/inputs.js";
import { settleTurn } from "../turns/settle.js";

/** Hands the turn's inputs to the session. Each is marked as sent first, so that none is ever sent twice. */
export class Feeder {
  /** Whether the provider has taken this attempt's prompt. */
  delivered = false;
  /** Whether the provider is holding the turn for an answer. */
  holding = false;
  /** Whether the provider can take a prompt. */
  ready: boolean;
  /** Whether the provider has been sent this attempt's prompt. */
  prompted = false;
  private readonly unacknowledged = new Map<string, InputRow[]>();
  /** A call that was approved after its process had gone, and that the model has been told to make again. */
  private approved: Blocked | null = null;

  constructor(
    private readonly claim: Claim,
    private readonly session: Session,
    private readonly launch: Launch,
  ) {
    this.ready = !session.paced;
  }

  takeInterrupt(turn: TurnRow): boolean {
    const interrupts = this.due(turn).filter((input) => input.kind === "interrupt");
    if (interrupts.length === 0) return false;
    this.claim.write((tx) => {
      for (const input of interrupts) setInputState(tx, input, "confirmed");
    });
    return true;
  }

  feed({ turn }: Rows): void {
    const fits = (input: InputRow): boolean => this.fits(input);
    if (turn.status !== "running" || !this.due(turn).some(fits)) return;
    const handOver = this.claim.write((tx, rows) => this.take(tx, rows, this.due(turn).filter(fits)));
    for (const act of handOver ?? []) act();
  }

  /** Gives the inputs that this message carried. */
  acknowledge(messageId: string): InputRow[] {
    const inputs = this.unacknowledged.get(messageId) ?? [];
    this.unacknowledged.delete(messageId);
    return inputs;
  }

  /** Answers for the caller if this is the very call that it has approved. */
  approveAgain({ kind, tool, input }: Blocked): boolean {
    if (kind !== "permission" || tool !== this.approved?.tool || !isDeepStrictEqual(input, this.approved.input))
      return false;
    this.approved = null;
    this.session.answer({ kind, allow: true, reason: null });
    return true;
  }

  /** Mail may join only a turn that is under way. */
  private fits({ kind, steer, answer }: InputRow): boolean {
    if (kind === "interrupt") return false;
    return steer ? this.delivered : this.ready || (this.holding && answer !== null);
  }

  private due(turn: TurnRow): InputRow[] {
    return this.claim.runtime.store.inputs.due(turn);
  }

  /** Marks the inputs, and returns what to do once that has committed. */
  private take(tx: Tx, rows: Rows, inputs: InputRow[]): (() => void)[] {
    const { turn } = rows;
    const acts: (() => void)[] = [];
    // An earlier answer was to a request that the provider has since withdrawn.
    const held = this.holding ? inputs.findLast((input) => input.answer) : undefined;
    if (held?.answer) {
      const { reply } = reveal(tx.home, turn.agent_id, held.answer);
      this.holding = false;
      setInputState(tx, held, "confirmed");
      acts.push(() => this.session.answer(reply));
    }
    const rest = inputs.filter((input) => input !== held);
    // The answer to a dialog that has closed means nothing to the model, unless it is all that there is to go on from.
    const isToDialog = (input: InputRow): boolean => input.answer?.to.kind === "unknown";
    const stale = this.prompted || this.delivered || !rest.every(isToDialog) ? rest.filter(isToDialog) : [];
    for (const input of stale) setInputState(tx, input, "dropped");
    const texts = rest.filter((input) => !stale.includes(input));
    if (texts.length === 0) return acts;
    const error = texts.map((input) => this.noteLateVerdict(tx, rows, input)).find(Boolean);
    if (error) {
      settleTurn(tx, turn, { status: "failed", error });
      return [];
    }
    for (const input of texts) setInputState(tx, input, "sent", { turn_id: turn.id });
    if (turn.delivery === "not_sent") {
      tx.store.turns.update(turn, { delivery: "unknown" });
      emit(tx, turn, { type: "delivery", data: { delivery: "unknown" } });
    }
    const whole = texts.map((input) => ({ ...input, text: reveal(tx.home, turn.agent_id, input.text) }));
    // To an agent in a run, plain `main` is the run.
    const root = runAbove(tx.store, rows.agent) ? `/${MAIN}` : MAIN;
    const text =
      whole.map((input) => wording(input, root)).join("\n\n") + (this.prompted ? "" : this.schemaRequest(turn));
    const message = { id: randomUUID(), text, raw: texts.every((input) => input.raw) };
    this.prompted = true;
    this.unacknowledged.set(message.id, texts);
    return [...acts, () => this.session.send(message)];
  }

  /** No provider is there to act on it, or to report a denial. Returns a failure if the turn must not go on. */
  private noteLateVerdict(tx: Tx, rows: Rows, { answer }: InputRow): Failure | null {
    if (answer?.reply.kind !== "permission") return null;
    if (answer.reply.allow) {
      this.approved = reveal(tx.home, rows.agent.id, answer).to;
      return null;
    }
    const denial = { type: "denied", tool: answer.to.tool ?? "", input: answer.to.input } as const;
    recordDenial(tx, rows.turn, denial);
    return checkGuards(tx, rows, denial);
  }

  private schemaRequest({ options }: TurnRow): string {
    if (options.schema === null || this.launch.outputSchema !== null) return "";
    return `\n\nReply with nothing but JSON that is valid against this JSON Schema:\n${JSON.stringify(options.schema)}`;
  }
}

function wording(input: InputRow, root: string): string {
  if (!isMail(input) || input.raw) return input.text;
  return `[${input.kind === "mail" ? "message" : "notice"} from ${input.sender === MAIN ? root : `/${input.sender}`}]\n${input.text}`;
}
