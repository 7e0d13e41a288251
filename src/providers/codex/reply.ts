import { blockedOnQuestions, type Question } from "../../contract/blocked.js";
import type { Ending } from "../session.js";
import type { AgentMessage } from "./notifications.js";

/** What the agent has said since the last message to it. */
export class Reply {
  private text: string | null = null;
  private readonly questions: Question[] = [];

  add({ text, delivery, questions }: AgentMessage): void {
    // An async message is an aside from a tool, though Codex marks it as a final answer.
    if (delivery !== "async") this.text = text;
    for (const { title, options } of questions ?? []) {
      this.questions.push({
        id: `q${this.questions.length + 1}`,
        text: title,
        options: (options ?? []).map((label) => ({ label, description: null })),
        multiple: false,
      });
    }
  }

  /** How a turn ends that Codex called completed. */
  ending(): Ending {
    if (this.questions.length === 0) return { status: "completed", text: this.text ?? "" };
    return { status: "blocked", blocked: blockedOnQuestions(this.questions), text: this.text };
  }
}
