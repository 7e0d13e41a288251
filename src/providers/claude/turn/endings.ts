import { type Failure, failure } from "../../../contract/errors.js";
import type { Ending } from "../../../contract/session.js";
import {
  agentFailed,
  type Exit,
  emptyTurn,
  exitFailure,
  FIX_HINT,
  failed,
  reportedFailure,
} from "../../shared/endings.js";
import { type Content, NO_MODEL, textOf } from "../protocol/content.js";
import { RETENTION } from "../settings/home.js";

const HOOK_HINT = `A hook in Claude's settings stopped it. ${FIX_HINT}`;

/** The failure for any stop that is not a known success. `reason` comes from Claude or its model. */
export function stoppedFor(reason: string | null, words = ""): Ending {
  const message = words || `it stopped before it had finished${reason ? ` (${reason})` : ""}.`;
  const hint = reason?.includes("hook") || reason === "tool_deferred" ? HOOK_HINT : FIX_HINT;
  const details = { reason, api_error_status: null };
  return agentFailed(`claude failed: ${message}`, { hint, details });
}

export function overflow(): Ending {
  const hint = "Put long text in a file, and ask the agent to read the parts that it needs.";
  return reportedFailure(
    failure("unsupported", "The prompt doesn't fit the context window of claude's model.", { hint }),
  );
}

/** `continuity_unverified` if the error says that Claude can't find the session, and otherwise null. */
export function sessionGone(error: string): Failure | null {
  const [words] = /No conversation found with session ID.*/.exec(error) ?? [];
  if (!words) return null;
  const hint = `${RETENTION} Start a new agent.`;
  return failure("continuity_unverified", `claude: ${words}`, { hint });
}

export function endingOfExit(exit: Exit): Ending {
  const isRoot = exit.stderr.includes("cannot be used with root/sudo privileges");
  if (!isRoot) return failed(sessionGone(exit.stderr) ?? exitFailure("claude", exit));
  return failed(
    failure("unsupported", "claude refuses bypass permissions to root.", {
      hint: "Pass --permissions edit, or run orcr as a user other than root.",
      details: { stderr: exit.stderr },
    }),
  );
}

export function protocolMismatch(what: string): Ending {
  const hint = "Install a version of Claude Code that `orcr providers` lists as tested, or a later one.";
  return failed(failure("protocol_mismatch", `claude ${what}.`, { hint }));
}

const GOOD_STOPS = ["end_turn", "stop_sequence", "tool_use"];
const BROKEN = "connection_failed";
/** After these Claude has the model go on where it was cut off. */
const CUTS = ["max_tokens", "model_context_window_exceeded", BROKEN];
/** What Claude tells a model whose connection broke. Nothing else shows that the next reply continues the last. */
const RESUME_NOTE = /^Your response above was cut off mid-stream/;

/** Assembles the model's last message from all its pieces. Claude's own result has only the last piece. */
export class FinalAnswer {
  private text = "";
  /** The text of the latest reply, after that of the cut ones which it continues. */
  private pieces = "";
  private replyId: string | undefined;
  private cut = false;
  private acted = false;
  /** Whether the latest reply has a tool call, after which the model begins anew. */
  private calls = false;
  /** The reason why the last reply stopped early. Cleared when the model says or does more. */
  private earlyStop: string | null = null;

  /** Takes a reply of the main agent's, or some of its blocks. */
  addReply({ id, model, content }: { id: string; model: string; content: Content }): void {
    if (model === NO_MODEL) return;
    if (id !== this.replyId) {
      if (!this.cut || this.calls) this.pieces = "";
      [this.replyId, this.cut, this.calls] = [id, false, false];
    }
    for (const block of content) {
      if (block.type === "text") this.pieces += block.text;
      else [this.acted, this.calls] = [true, true];
      if (block.type !== "text" || block.text.trim()) this.earlyStop = null;
    }
    if (this.pieces.trim()) this.text = this.pieces;
  }

  /** Takes the reason why a reply stopped. */
  stop(reason: string | null | undefined): void {
    if (!reason || GOOD_STOPS.includes(reason)) return;
    this.earlyStop = reason;
    this.cut = CUTS.includes(reason);
    if (reason === "refusal") this.text = "";
  }

  /** Takes a message that Claude itself has sent to the model. */
  addNote(content: Content): void {
    if (RESUME_NOTE.test(textOf(content))) this.stop(BROKEN);
  }

  /** An answer that came through the output tool. */
  replace(text: string): void {
    this.text = text;
  }

  /** The ending of a turn that Claude reports as complete. `fallback` is Claude's version of the answer. */
  ending(fallback: string): Ending {
    if (this.earlyStop) return stoppedFor(this.earlyStop);
    const text = this.text || fallback;
    return text.trim() || this.acted ? { status: "completed", text } : emptyTurn("claude");
  }
}
