import type { Message, SessionEvent } from "../../../contract/session.js";

/** Follows each message until Codex has put it in the conversation, or certainly won't. */
export class Outbox {
  private readonly waiting: Message[] = [];
  private readonly offered = new Set<string>();

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  add(message: Message): void {
    this.waiting.push(message);
  }

  /** The oldest waiting message, which the caller now hands to Codex. */
  offer(): Message | null {
    const message = this.waiting.shift() ?? null;
    if (message) this.offered.add(message.id);
    return message;
  }

  /** Reports what became of an offered message. False if it was not offered, or is already settled. */
  settle(messageId: string, type: "delivered" | "undelivered"): boolean {
    const open = this.offered.delete(messageId);
    if (open) this.emit({ type, messageId });
    return open;
  }

  /** For when Codex can no longer say what became of the messages that it was handed. */
  forgetOffered(): void {
    this.offered.clear();
  }

  returnAll(): void {
    const ids = [...this.offered, ...this.waiting.splice(0).map((message) => message.id)];
    this.offered.clear();
    for (const messageId of ids) this.emit({ type: "undelivered", messageId });
  }
}
