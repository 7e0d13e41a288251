import { randomUUID } from "node:crypto";
import type { Message, SessionEvent } from "../../../contract/session.js";
import type { RecordOf } from "../protocol/records.js";

/** Follows each message from `send` until Claude has put it before the model or dropped it. */
export class Outbox {
  /** Whether any message may have been a command, which ends with no word from the model. */
  sentRaw = false;
  private held: Message[] = [];
  private write: ((record: object) => void) | null = null;
  /** Message ids by the UUID under which Claude knows them. */
  private readonly queued = new Map<string, string>();
  private started: string[] = [];

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  /** Whether Claude has a message that it has neither taken nor dropped. */
  get isInFlight(): boolean {
    return this.queued.size > 0;
  }

  get isOpen(): boolean {
    return this.write !== null;
  }

  add(message: Message): void {
    if (!this.write) return void this.held.push(message);
    const uuid = randomUUID();
    this.queued.set(uuid, message.id);
    this.sentRaw ||= message.raw;
    // With client_composed, Claude runs no slash command and expands no @file.
    this.write({ type: "user", uuid, client_composed: !message.raw, message: { role: "user", content: message.text } });
  }

  /** Sends what was held, and from now on sends at once. */
  open(write: (record: object) => void): void {
    this.write = write;
    for (const message of this.held.splice(0)) this.add(message);
  }

  /** From now on messages are held, to be given back. */
  shut(): void {
    this.write = null;
  }

  track({ command_uuid: uuid, state }: RecordOf<"command_lifecycle">): void {
    const messageId = this.queued.get(uuid);
    if (messageId === undefined || state === "queued") return;
    this.queued.delete(uuid);
    if (state === "started" || state === "completed") this.started.push(messageId);
    else this.emit({ type: "undelivered", messageId });
  }

  /** Reports what Claude has taken. It takes the first message before it names its session, hence this second step. */
  acknowledge(): void {
    for (const messageId of this.started.splice(0)) this.emit({ type: "delivered", messageId });
  }

  /** Gives back the messages that were never written, those added meanwhile included. */
  *giveBack(): Generator<SessionEvent> {
    for (let message = this.held.shift(); message; message = this.held.shift()) {
      yield { type: "undelivered", messageId: message.id };
    }
  }
}
