import type { SessionUpdate } from "@agentclientprotocol/sdk/unstable";
import type { SessionEvent } from "../../contract/session.js";
import type { Adapter } from "./adapter.js";

/**
 * Tells whether the session holds a prompt that was sent, which the protocol doesn't acknowledge. That decides how a
 * turn goes on after a failure: a session that has dropped its prompt, if told to go on, would redo the one before.
 */
export class Delivery {
  /** `pending` is a prompt that the agent is working on, and may yet take out of its session again. */
  private state: "unknown" | "pending" | "confirmed" | "failed" = "unknown";

  constructor(
    private readonly emit: (event: SessionEvent) => void,
    private readonly sent: { messageId: string; memo?: string },
    private readonly failedPrompt: Adapter["failedPrompt"],
  ) {}

  private get isSettled(): boolean {
    return this.state === "confirmed" || this.state === "failed";
  }

  /** The agent has said or done something for the prompt. */
  onProgress(update: SessionUpdate): void {
    if (this.failedPrompt !== "dropped" || "toolCallId" in update) this.confirm();
    else if (this.state === "unknown") this.state = "pending";
  }

  /** Unless the agent is known to drop the prompt, its delivery stays as it was, which may be unknown. */
  onFailedRequest(): void {
    if (this.isSettled || this.failedPrompt === "kept") return;
    this.state = "failed";
    if (this.failedPrompt === "dropped") this.emit({ type: "undelivered", messageId: this.sent.messageId });
  }

  /** Whether the model had the prompt, but nothing shows that the session still has it after a failed request. */
  isInDoubt(usedTools: boolean): boolean {
    return this.failedPrompt === undefined && this.state === "confirmed" && !usedTools;
  }

  /** The turn is over, and nothing has made the agent take its prompt back. */
  onEnded(): void {
    if (this.state === "pending") this.confirm();
  }

  confirm(): void {
    if (this.isSettled) return;
    this.state = "confirmed";
    const { messageId, memo } = this.sent;
    this.emit({ type: "delivered", messageId });
    if (memo) this.emit({ type: "memo", memo });
  }
}
