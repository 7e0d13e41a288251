import { randomUUID } from "node:crypto";
import type { Message, SessionEvent } from "../../../contract/session.js";
import type { RecordOf } from "../protocol/records.js";

/** Follows each message from `send` until Claude has put it before the model or dropped it. */
export class Outbox {
  /** Whether any message may have been a command, which ends with no word from the model. */
  sentRaw = false;
  private waiting: Message[] = [];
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
    if (!this.write) return void this.waiting.push(message);
    const uuid = randomUUID();
    this.queued.set(uuid, message.id);
    this.sentRaw ||= message.raw;
    const content = contentOf(message);
    // With client_composed, Claude runs no slash command and expands no @file.
    this.write({ type: "user", uuid, client_composed: !message.raw, message: { role: "user", content } });
  }

  /** Sends the waiting messages, and from now on sends each at once. */
  open(write: (record: object) => void): void {
    this.write = write;
    for (const message of this.waiting.splice(0)) this.add(message);
  }

  /** Later messages are not sent, and `drainUndelivered` reports them as undelivered. */
  close(): void {
    this.write = null;
  }

  track({ command_uuid: uuid, state }: RecordOf<"command_lifecycle">): void {
    const messageId = this.queued.get(uuid);
    if (messageId === undefined || state === "queued") return;
    this.queued.delete(uuid);
    if (state === "started" || state === "completed") this.started.push(messageId);
    else this.emit({ type: "undelivered", messageId });
  }

  /**
   * Emits `delivered` for the messages that Claude has taken. This is apart from `track` because Claude takes the first
   * message before it names its session, and the `session` event must come first.
   */
  acknowledge(): void {
    for (const messageId of this.started.splice(0)) this.emit({ type: "delivered", messageId });
  }

  /** Reports as undelivered the messages that were never written, including any that are added while this runs. */
  *drainUndelivered(): Generator<SessionEvent> {
    for (let message = this.waiting.shift(); message; message = this.waiting.shift()) {
      yield { type: "undelivered", messageId: message.id };
    }
  }
}

function contentOf({ text, images }: Message): string | object[] {
  if (images.length === 0) return text;
  const sources = images.map(({ mediaType, base64 }) => ({ type: "base64", media_type: mediaType, data: base64 }));
  return [...sources.map((source) => ({ type: "image", source })), { type: "text", text }];
}
