import type { Message, SessionEvent } from "../../contract/session.js";

/** Follows each message from `send` until a hook shows that the TUI has taken it. One is typed at a time. */
export class Outbox {
  /** The message that has been typed and not yet acknowledged. */
  inFlight: Message | null = null;
  private readonly waiting: Message[] = [];

  get next(): Message | undefined {
    return this.inFlight ? undefined : this.waiting[0];
  }

  add(message: Message): void {
    this.waiting.push(message);
  }

  /** Has `type` type the next message. It is in flight even if that throws, and waits again if that gives false. */
  async typeNext(type: (text: string) => Promise<boolean>): Promise<void> {
    const message = this.waiting.shift();
    this.inFlight = message ?? null;
    if (!message || (await type(message.text))) return;
    this.inFlight = null;
    this.waiting.unshift(message);
  }

  /** Gives the message that this prompt is, or null if it is someone else's. */
  acknowledge(prompt: string): Message | null {
    const message = this.inFlight;
    if (!message || !contains(prompt, message.text)) return null;
    this.inFlight = null;
    return message;
  }

  /** Whether the prompt box still contains the message in flight, because the TUI missed its Enter. */
  isStuckIn(draft: string, collapsedPaste?: RegExp): boolean {
    if (!this.inFlight || draft === "") return false;
    const { text } = this.inFlight;
    return collapsedPaste?.test(draft) || contains(text, draft) || contains(draft, text);
  }

  /** Reports each message that was never typed, including any that is added during the iteration. */
  *drainUndelivered(): Generator<SessionEvent> {
    for (let message = this.waiting.shift(); message; message = this.waiting.shift()) {
      yield { type: "undelivered", messageId: message.id };
    }
  }
}

/** A TUI trims, wraps and respaces what is pasted, so only letters and digits are compared, if there are any. */
function contains(whole: string, part: string): boolean {
  const ignored = /[\p{L}\p{N}]/u.test(part) ? /[^\p{L}\p{N}]/gu : /\s/g;
  const essential = (text: string): string => text.normalize().replace(ignored, "");
  return essential(whole).includes(essential(part));
}
