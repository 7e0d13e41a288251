import type { ProgressToken, ServerNotification } from "@modelcontextprotocol/sdk/types.js";

/** Well within the minute after which many clients give up on a call that has gone quiet. */
const HEARTBEAT_MS = 10_000;

/** Tells the client what a call is waiting for, when that changes and now and then besides. */
export class Progress implements Disposable {
  private readonly heartbeat = setInterval(() => this.send(), HEARTBEAT_MS);
  private message: string | undefined;
  private sent = 0;

  constructor(
    private readonly progressToken: ProgressToken,
    private readonly notify: (notification: ServerNotification) => Promise<void>,
  ) {}

  readonly show = (text: string): void => {
    if (text.trim() === this.message) return;
    this.message = text.trim();
    this.send();
  };

  [Symbol.dispose](): void {
    clearInterval(this.heartbeat);
  }

  private send(): void {
    const { progressToken, message } = this;
    void this.notify({ method: "notifications/progress", params: { progressToken, progress: ++this.sent, message } });
  }
}
