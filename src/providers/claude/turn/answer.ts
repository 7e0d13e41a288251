import type { Ending } from "../../../contract/session.js";
import { emptyTurn } from "../../shared/endings.js";
import { type Content, NO_MODEL, textOf } from "../protocol/content.js";
import { stoppedFor } from "./endings.js";

const GOOD_STOPS = ["end_turn", "stop_sequence", "tool_use"];
const BROKEN = "connection_failed";
/** After these Claude has the model go on where it was cut off. */
const CUTS = ["max_tokens", "model_context_window_exceeded", BROKEN];
/** What Claude tells a model whose connection broke. Nothing else shows that the next reply continues the last. */
const RESUME_NOTE = /^Your response above was cut off mid-stream/;

/** The last thing that the model said, in all its pieces. Claude's own account has only the last piece. */
export class Speech {
  private text = "";
  /** The text of the latest reply, after that of the cut ones which it continues. */
  private pieces = "";
  private replyId: string | undefined;
  private cut = false;
  private acted = false;
  /** Whether the latest reply has a tool call, after which the model begins anew. */
  private calls = false;
  /** Why the model stopped short, until it has said or done more. */
  private flaw: string | null = null;

  /** Takes a reply of the main agent's, or some of its blocks. */
  hear({ id, model, content }: { id: string; model: string; content: Content }): void {
    if (model === NO_MODEL) return;
    if (id !== this.replyId) {
      if (!this.cut || this.calls) this.pieces = "";
      [this.replyId, this.cut, this.calls] = [id, false, false];
    }
    for (const block of content) {
      if (block.type === "text") this.pieces += block.text;
      else [this.acted, this.calls] = [true, true];
      if (block.type !== "text" || block.text.trim()) this.flaw = null;
    }
    if (this.pieces.trim()) this.text = this.pieces;
  }

  /** Takes the reason why a reply stopped. */
  stop(reason: string | null | undefined): void {
    if (!reason || GOOD_STOPS.includes(reason)) return;
    this.flaw = reason;
    this.cut = CUTS.includes(reason);
    if (reason === "refusal") this.text = "";
  }

  /** Takes what Claude itself has said to the model. */
  hearNote(content: Content): void {
    if (RESUME_NOTE.test(textOf(content))) this.stop(BROKEN);
  }

  /** An answer that came through the output tool. */
  replace(text: string): void {
    this.text = text;
  }

  /** For a turn that Claude calls complete. `account` is its own version of the answer, for want of any other. */
  ending(account: string): Ending {
    if (this.flaw) return stoppedFor(this.flaw);
    const text = this.text || account;
    return text.trim() || this.acted ? { status: "completed", text } : emptyTurn("claude");
  }
}
