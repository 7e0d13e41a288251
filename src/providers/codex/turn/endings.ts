import { blockedOnQuestions, type Ending, type Question } from "../../../contract/session.js";
import { agentFailed, emptyTurn } from "../../shared/endings.js";
import type { Launch } from "../../shared/session.js";
import type { AgentMessage, HookRun } from "../protocol/notifications.js";

/** For a turn that Codex ended early with no error. `reason` is the status or the reason that Codex gave. */
export function stoppedEarly(reason: string): Ending {
  return agentFailed(`codex stopped early: ${reason}.`, { details: { stop_reason: reason } });
}

export function stoppedByHook({ eventName, status, entries }: HookRun): Ending {
  const message = [`codex was stopped by a ${eventName} hook`, ...entries.map(({ text }) => text)].join(": ");
  return agentFailed(message, { details: { stop_reason: status, hook: eventName } });
}

/** For a turn that Codex calls completed although the prompt never entered the conversation. */
export function promptBlocked(): Ending {
  return agentFailed("codex didn't take the prompt; a hook may have blocked it.");
}

/** The messages that make up one answer. */
class Pieces {
  private pieces: AgentMessage[] = [];
  /** Set when what the model says next is a new answer. */
  superseded = false;

  get texts(): string[] {
    return this.pieces.map(({ text }) => text);
  }

  add(message: AgentMessage): void {
    if (this.superseded) {
      // A partial answer stands through later tool calls, until a final one has closed it.
      const isClosed = this.pieces.at(-1)?.phase === "final_answer";
      this.pieces = isClosed ? [] : this.pieces.filter(({ phase }) => phase === "partial_answer");
    }
    this.superseded = false;
    // When Codex retries a broken stream, the model may say the same again.
    if (!this.texts.includes(message.text)) this.pieces.push(message);
  }
}

/** What the agent has said in a turn, and so its answer. */
export class FinalAnswer {
  private readonly answer = new Pieces();
  /** Commentary, which is the answer only if there is no other. */
  private readonly commentary = new Pieces();
  private questions: Question[] = [];

  constructor(private readonly launch: Launch) {}

  add(message: AgentMessage): void {
    const { text, phase, delivery, questions } = message;
    // An async message comes from a tool, though Codex marks it as a final answer.
    const isCommentary = phase === "commentary" || delivery === "async";
    if (text.trim() !== "" && !questions?.length) (isCommentary ? this.commentary : this.answer).add(message);
    for (const { title, options } of questions ?? []) {
      this.questions.push({
        id: `q${this.questions.length + 1}`,
        text: title,
        options: (options ?? []).map((label) => ({ label, description: null })),
        multiple: false,
      });
    }
  }

  /** The model's response is over, or it has called a tool. What it says next is a new answer. */
  pause(): void {
    this.answer.superseded = true;
    this.commentary.superseded = true;
  }

  /** A message to the agent counts as the reply to its questions. */
  noteUserMessage(): void {
    this.pause();
    this.questions = [];
  }

  /** How a turn ends that Codex called completed. */
  ending({ usedTools }: { usedTools: boolean }): Ending {
    const texts = [this.answer.texts, this.commentary.texts].find(({ length }) => length > 0);
    // Under a schema each message is a whole value.
    const text = (this.launch.outputSchema ? texts?.at(-1) : texts?.join("\n\n")) ?? null;
    if (this.questions.length > 0) return { status: "blocked", blocked: blockedOnQuestions(this.questions), text };
    return text !== null || usedTools ? { status: "completed", text: text ?? "" } : emptyTurn("codex");
  }
}
