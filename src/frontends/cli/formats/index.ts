import { isatty } from "node:tty";
import { spelledOut } from "../../../contract/clip.js";
import type { Envelope } from "../../../contract/envelope.js";
import type { AgentEvent, DeltaCutLine, DeltaLine, Handle } from "../../../contract/event.js";
import type { LogLine } from "../../../contract/run.js";
import type { TranscriptLine } from "../../../contract/transcript.js";
import type { Environment } from "../../../os/environment.js";
import type { Piece } from "../../../services/tree/format.js";
import { wordsOfMessage } from "../../../verbs/shared/brief/agents.js";
import type { BriefTurn } from "../../../verbs/shared/brief/parts.js";
import { cut } from "../../terminal/paint.js";
import { cellOf, layOut } from "./blocks.js";
import { markdownOf } from "./markdown.js";
import { fitsOn, lineOf, type Screen, textOf } from "./text.js";

/** The kinds of result that only repeat the lines which were streamed. */
const STREAMED = /^(events|transcript|log)_brief$/;

const INEXACT_PATCH =
  "orcr: warning: Control characters in the patch are spelled out, or it is cut. To apply it, take it from the JSON: " +
  "jq -j .result.patch\n";

/** Turns a verb's output into what is printed. */
export interface Printer {
  line(line: object): string;
  envelope(envelope: Envelope): { stdout: string; stderr?: string };
}

export function printerOf(format: "text" | "markdown", env: Environment): Printer {
  if (format === "markdown") return { line: () => "", envelope: (envelope) => ({ stdout: markdownOf(envelope) }) };
  const screenOf = (fd: 1 | 2): Screen => {
    if (!isatty(fd)) return { width: null, colour: false };
    // A terminal that has been given no size reports 0.
    const { columns } = fd === 1 ? process.stdout : process.stderr;
    return { width: columns || 80, colour: !env.NO_COLOR && env.TERM !== "dumb" };
  };
  return new TextPrinter(screenOf(1), screenOf(2));
}

export class TextPrinter implements Printer {
  private hasStreamed = false;

  constructor(
    private readonly stdout: Screen,
    private readonly stderr: Screen,
  ) {}

  line(line: AgentEvent | Handle | DeltaLine | DeltaCutLine | LogLine | TranscriptLine): string {
    this.hasStreamed = true;
    if (line.kind === "handle" || line.kind === "delta" || line.kind === "delta_cut") return "";
    if (line.kind === "event") return this.event(line);
    if (line.kind === "log_line") return `${spelledOut(line.text.replace(/\r$/, ""))}\n`;
    const text = wordsOfMessage(line.message);
    return `${textOf(
      [
        { type: "heading", pieces: [[line.message.role]] },
        { type: "prose", text },
      ],
      this.stdout,
    )}\n`;
  }

  /** stdout has an answer alone, so that a script can take it. What is said about it is for a person who watches stderr. */
  envelope(envelope: Envelope): { stdout: string; stderr?: string } {
    const { body, about } = layOut(envelope, (table) => fitsOn(this.stdout, table));
    const stdout = this.hasStreamed && STREAMED.test(envelope.kind) ? "" : textOf(body, this.stdout);
    const { path, question, patch } = (envelope.result ?? {}) as Partial<BriefTurn & { patch: string }>;
    if (patch && this.stdout.width === null && stdout !== patch) return { stdout, stderr: INEXACT_PATCH };
    if (this.stderr.width === null || about.length === 0) return { stdout };
    const reply =
      question?.kind === "permission" ? "--allow (or --deny)" : question?.parts ? "--answers JSON" : "ANSWER";
    const hint = question ? lineOf([[`Reply with: orcr agent answer ${path} ${reply}`, "yellow"]], this.stderr) : "";
    return { stdout, stderr: `${stdout && "\n"}${textOf(about, this.stderr)}${hint}` };
  }

  private event({ at, path, type, data }: AgentEvent): string {
    const head: Piece[] = [
      [new Date(at).toTimeString().slice(0, 8), "dim"],
      [path, "bold"],
      [type, "cyan"],
    ];
    const [words] = cellOf("data", data);
    const { width } = this.stdout;
    const taken = head.reduce((sum, [text]) => sum + text.length + 2, 0);
    return lineOf([...head, [width === null ? words : cut(words, Math.max(width - taken, 1)).text]], this.stdout);
  }
}
