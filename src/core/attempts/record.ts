import { relative } from "node:path";
import type { Activity } from "../../contract/agent.js";
import { clip, clipJson } from "../../contract/clip.js";
import { type Failure, failure, messageOf, toFailure } from "../../contract/errors.js";
import type { EventBody } from "../../contract/event.js";
import { LIMITS } from "../../contract/limits.js";
import type { SessionEvent } from "../../contract/session.js";
import { isUnder } from "../../os/files.js";
import type { Redactor } from "../../os/redactor.js";
import type { Claim, Rows } from "../../processes/runner/claim.js";
import { recordDenial } from "../../processes/runner/denials.js";
import { checkGuards } from "../../processes/runner/guards/index.js";
import type { Launch } from "../../providers/shared/session.js";
import { isStoreFault } from "../../store/database.js";
import { redactorOf, redactWith } from "../secrets/redaction.js";
import { emit, setStatus, type Tx } from "../transaction/tx.js";
import { isMail, setInputState } from "../turns/inputs.js";
import { blockTurn, unblockTurn } from "../turns/pause.js";
import type { Feeder } from "./feed.js";
import { Meter } from "./usage.js";

export type TurnEvent = Exclude<SessionEvent, { type: "ended" | "alive" | "busy" }>;

/** The outcome is true without one of these. Any other that is lost fails the turn. */
const NARRATION: TurnEvent["type"][] = ["activity", "message", "tool_call", "tool_result", "notice"];

/** Writes what a session says of a turn in progress. */
export class Recorder {
  sessionId: string | null = null;
  private readonly meter: Meter;
  private narrated = 0;

  constructor(
    private readonly claim: Claim,
    private readonly launch: Launch,
    private readonly feeder: Feeder,
  ) {
    this.meter = new Meter(claim.read().turn);
  }

  /** Writes the events in one transaction. Returns a failure if they show that the turn must not go on. */
  recordAll(events: TurnEvent[]): Failure | undefined {
    return this.claim.write((tx, { agent }) => {
      const redactor = redactorOf(tx.home, agent.id);
      let fault: Failure | undefined;
      for (const event of events) {
        if (!this.claim.held) break;
        try {
          // One that throws is taken back alone.
          const stop = tx.store.db.write(() => this.recordRedacted(tx, redactor, event));
          if (stop) return stop;
        } catch (thrown) {
          if (isStoreFault(thrown)) throw thrown;
          if (NARRATION.includes(event.type)) this.noteGap(tx, event, redactor.redact(messageOf(thrown)));
          else fault ??= toFailure(thrown);
        }
      }
      return fault;
    });
  }

  private recordRedacted(tx: Tx, redactor: Redactor, original: TurnEvent): Failure | null {
    const rows = this.claim.read();
    // `blockTurn` redacts a question itself, and keeps the original for the answer.
    const event = original.type === "blocked" ? original : redactWith(tx, rows.agent.id, redactor, original).value;
    return this.record(tx, rows, event) ?? checkGuards(tx, rows, event);
  }

  private noteGap(tx: Tx, { type }: TurnEvent, reason: string): void {
    const message = clip(`orcr could not record a ${type}, which is only in the transcript: ${reason}`);
    this.narrate(tx, this.claim.read(), { type: "notice", data: { message } });
  }

  private record(tx: Tx, rows: Rows, event: TurnEvent): Failure | null {
    const { agent, turn } = rows;
    const doing = (kind: Activity["kind"], detail: string | null = null): void =>
      tx.store.agents.update(agent, { activity: { kind, detail } });
    switch (event.type) {
      case "ready":
        this.feeder.ready = true;
        break;
      case "session":
        return this.session(tx, rows, event);
      case "model":
        tx.store.turns.update(turn, { model: event.model });
        break;
      case "awaiting": {
        const waits = event.commands.length > 0;
        tx.store.turns.update(turn, { text: waits ? event.text : null });
        if (waits) doing("waiting_for_background", clip(event.commands.join(", ")));
        else doing("thinking");
        break;
      }
      case "delivered":
        this.delivered(tx, rows, event.messageId);
        break;
      case "undelivered":
        this.undelivered(tx, rows, event.messageId);
        break;
      case "activity":
        doing(event.activity);
        break;
      case "message":
        this.narrate(tx, rows, { type: "message", data: { text: clip(event.text) } });
        break;
      case "tool_call":
        doing("tool", event.name);
        this.narrate(tx, rows, {
          type: "tool_call",
          data: { id: event.id, name: event.name, input: clipJson(event.input) },
        });
        break;
      case "tool_result":
        doing("thinking");
        this.narrate(tx, rows, {
          type: "tool_result",
          data: { id: event.id, is_error: event.isError, output: clip(event.output) },
        });
        break;
      case "notice":
        this.narrate(tx, rows, { type: "notice", data: { message: clip(event.message) } });
        break;
      case "file_changed": {
        const file = isUnder(event.path, this.launch.cwd) ? relative(this.launch.cwd, event.path) : event.path;
        tx.store.turns.update(turn, { files_changed: [...new Set([...turn.files_changed, file])] });
        break;
      }
      case "denied":
        recordDenial(tx, turn, { tool: event.tool, input: event.input });
        break;
      case "usage":
        this.meter.record(tx, rows, event);
        break;
      case "request":
        this.meter.reach(tx, rows, event.number);
        break;
      case "memo":
        tx.store.agents.update(agent, { memo: event.memo });
        break;
      case "blocked":
        this.feeder.holding = true;
        blockTurn(tx, turn, { blocked: event.blocked });
        break;
      case "unblocked":
        this.feeder.holding = false;
        if (turn.status === "blocked") unblockTurn(tx, turn);
        break;
    }
    return null;
  }

  private session(tx: Tx, { agent, turn }: Rows, { id, model }: { id: string; model: string | null }): Failure | null {
    const { session } = this.launch;
    const strayed = session.mode === "resume" && id !== session.id;
    // A person at the pane is free to begin another conversation.
    if (strayed && turn.origin === "person") tx.store.turns.update(turn, { continuity: "new" });
    else if (strayed && this.sessionId === null) {
      return failure(
        "continuity_unverified",
        `${agent.provider} was asked to resume ${session.id}, but opened ${id}.`,
        {
          hint: "Start a new agent, and give it the context that it needs.",
          details: { expected: session.id, got: id },
        },
      );
    }
    this.sessionId = id;
    tx.store.agents.update(agent, { reported_model: model ?? agent.reported_model });
    if (this.feeder.delivered) tx.store.agents.update(agent, { session_id: id });
    const forked = agent.forked_session_id !== null && turn.number === 1;
    tx.store.turns.update(turn, { model, continuity: turn.continuity ?? (forked ? "forked" : "verified") });
    emit(tx, turn, { type: "session", data: { session_id: id, model } });
    return null;
  }

  private delivered(tx: Tx, { agent, turn }: Rows, messageId: string): void {
    for (const input of this.feeder.acknowledge(messageId)) setInputState(tx, input, "confirmed");
    if (this.feeder.delivered) return;
    this.feeder.delivered = true;
    // A session that never took a prompt may not have been saved, so it is bound only now.
    tx.store.agents.update(agent, { session_id: this.sessionId });
    if (turn.delivery !== "confirmed") {
      tx.store.turns.update(turn, { delivery: "confirmed", delivered_at: tx.now });
      emit(tx, turn, { type: "delivery", data: { delivery: "confirmed" } });
    }
    if (turn.status === "running") setStatus(tx, agent.id, "working");
  }

  /** It waits for the next turn, and is not offered to this one again. */
  private undelivered(tx: Tx, { turn }: Rows, messageId: string): void {
    for (const input of this.feeder.acknowledge(messageId)) {
      if (isMail(input)) setInputState(tx, input, "pending", { turn_id: null, steer: false });
      else setInputState(tx, input, "dropped");
    }
    if (turn.delivery !== "unknown") return;
    tx.store.turns.update(turn, { delivery: "not_sent" });
    emit(tx, turn, { type: "delivery", data: { delivery: "not_sent" } });
  }

  private narrate(tx: Tx, { turn }: Rows, event: EventBody): void {
    const left = LIMITS.events_per_attempt - this.narrated++;
    if (left > 0) emit(tx, turn, event);
    if (left === 0)
      emit(tx, turn, { type: "notice", data: { message: "Too many events; the rest are only in the transcript." } });
  }
}
