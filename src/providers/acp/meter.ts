import type { SessionEvent } from "../../contract/session.js";
import { sumUsage, UNKNOWN_USAGE } from "../../contract/usage.js";
import type { UpdateEvent } from "./updates.js";
import type { Tokens } from "./watcher.js";

/** Counts a turn's tokens and model requests. */
export class Meter {
  private metered = { usage: UNKNOWN_USAGE, requests: 0 };
  /** Estimates the model requests, which the protocol doesn't show: tool calls that overlap count as one request. */
  private rounds = 0;
  private openCalls = 0;

  constructor(private readonly emit: (event: SessionEvent) => void) {}

  add(tokens: Tokens, requests: number): void {
    // Agents put zeros where the API gave no count.
    if (!tokens.input_tokens) return;
    const usage = sumUsage([this.metered.usage, { ...tokens, cost_usd: null }]);
    this.metered = { usage, requests: this.metered.requests + requests };
    this.emit({ type: "usage", ...this.metered });
  }

  /** For an agent that reports its tokens only at the end of the turn. */
  addTurn(tokens: Tokens): void {
    this.add(tokens, this.rounds + 1);
  }

  see({ type }: UpdateEvent): void {
    if (type === "tool_result") this.openCalls -= 1;
    if (type === "tool_call" && ++this.openCalls === 1) this.emit({ type: "request", number: ++this.rounds });
  }

  forgetOpenCalls(): void {
    this.openCalls = 0;
  }
}
