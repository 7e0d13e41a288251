import type { Blocked, Question } from "../../../contract/session.js";
import type { Line } from "../../../contract/styled-text.js";
import { type Painter, wrap } from "../../terminal/paint.js";
import type { Key } from "../terminal/screen.js";
import { type Dialog, Field, type Hint } from "./dialog.js";

type Verdict = { allow: true } | { deny: true; prompt?: string };

/** Shows the tool call that needs approval. A refusal may come with a reason. */
export function approvalDialog(path: string, blocked: Blocked, decide: (verdict: Verdict) => void): Dialog {
  const request = [blocked.message, ...fieldsOf(blocked.input)].join("\n");
  let reason: Field | null = null;
  return {
    hints: () =>
      reason
        ? [["enter", "deny, with this reason if any"]]
        : [
            ["y", "allow"],
            ["n", "deny"],
          ],
    lines(painter, maxHeight) {
      const room = Math.max(maxHeight - 2, 1);
      const text = wrap(request, painter.width - 2, room);
      const whole = wrap(request, painter.width - 2, room + 1).length === text.length;
      return [
        painter.rule(`Allow ${blocked.tool ?? "this"} for ${path}?`, whole ? "" : "too long to show whole"),
        ...text.map((line) => painter.line([[` ${line}`, "yellow"]])),
        ...(reason ? [reason.line(painter)] : []),
      ];
    },
    press(key) {
      if (reason && key.name === "enter") decide({ deny: true, prompt: reason.text || undefined });
      else if (!reason && key.name === "y") decide({ allow: true });
      else {
        if (reason) reason.press(key);
        else if (key.name === "n") reason = new Field();
        return false;
      }
      return true;
    },
  };
}

function fieldsOf(input: unknown): string[] {
  const inWords = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (input === null || input === undefined) return [];
  if (typeof input !== "object") return [inWords(input)];
  return Object.entries(input).map(([name, value]) => `${name}: ${inWords(value)}`);
}

type Reply = { answers: Record<string, string[]> } | { prompt: string };

/** Asks an agent's questions one after another. Typed text overrides the option under the cursor. */
export class QuestionsDialog implements Dialog {
  private readonly questions: Question[];
  private readonly answers: [id: string, values: string[]][] = [];
  private field = new Field();
  private cursor = 0;
  private ticked = new Set<number>();

  constructor(
    private readonly path: string,
    private readonly blocked: Blocked,
    private readonly reply: (reply: Reply) => void,
  ) {
    const open: Question = { id: "", text: blocked.message, options: [], multiple: false };
    this.questions = blocked.questions.length > 0 ? blocked.questions : [open];
  }

  private get question(): Question {
    return this.questions[this.answers.length] as Question;
  }

  hints(): Hint[] {
    const { options, multiple } = this.question;
    const choosing: Hint[] = [["↑↓", "choose, or type an answer"], ...(multiple ? [["space", "tick"] as Hint] : [])];
    return [...(options.length > 0 ? choosing : []), ["enter", "answer"]];
  }

  lines(painter: Painter, maxHeight: number): string[] {
    const { text, options } = this.question;
    const progress = this.questions.length > 1 ? `${this.answers.length + 1} of ${this.questions.length}` : "";
    const asked = wrap(text, painter.width - 2, Math.max(maxHeight - 2 - options.length, 2));
    const room = Math.max(maxHeight - 2 - asked.length, 1);
    const first = Math.max(this.cursor - room + 1, 0);
    const listed = options.map((option, at) => this.optionLine(option, at)).slice(first, first + room);
    return [
      painter.rule(`Answer ${this.path}`, progress),
      ...[...asked.map((line): Line => [[` ${line}`, "yellow"]]), ...listed].map((line) => painter.line(line)),
      this.field.line(painter),
    ];
  }

  press(key: Key): boolean {
    const { options, multiple } = this.question;
    if (key.name === "enter") return this.accept();
    if (key.name === "up") this.cursor = Math.max(this.cursor - 1, 0);
    else if (key.name === "down") this.cursor = Math.min(this.cursor + 1, Math.max(options.length - 1, 0));
    else if (key.name !== "space" || !multiple || this.field.text !== "") this.field.press(key);
    else if (!this.ticked.delete(this.cursor)) this.ticked.add(this.cursor);
    return false;
  }

  private accept(): boolean {
    const { id, options } = this.question;
    const typed = this.field.text;
    const ticked = options.filter((_, at) => this.ticked.has(at)).map(({ label }) => label);
    const own = typed !== "" ? [typed] : ticked.length > 0 ? [] : [options[this.cursor]?.label ?? []].flat();
    if (ticked.length + own.length === 0) return false;
    this.answers.push([id, [...ticked, ...own]]);
    [this.field, this.cursor, this.ticked] = [new Field(), 0, new Set()];
    if (this.answers.length < this.questions.length) return false;
    this.reply(this.blocked.questions.length > 0 ? { answers: Object.fromEntries(this.answers) } : { prompt: typed });
    return true;
  }

  private optionLine({ label, description }: Question["options"][number], at: number): Line {
    const current = at === this.cursor && this.field.text === "";
    const box = this.question.multiple ? `[${this.ticked.has(at) ? "x" : " "}] ` : "";
    return [
      [` ${current ? "›" : " "} ${box}${label}`, current ? "bold" : "plain"],
      [description ? `  ${description}` : "", "dim"],
    ];
  }
}
