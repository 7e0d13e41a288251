import { isatty } from "node:tty";
import type { Envelope } from "../../../contract/envelope.js";
import type { Environment } from "../../../os/environment.js";
import type { BriefTurn } from "../../../verbs/shared/brief/parts.js";
import { layOut } from "./blocks.js";
import { markdownOf } from "./markdown.js";
import { type StreamLine, TextStream } from "./stream.js";
import { fitsOn, lineOf, type Screen, textOf } from "./text.js";

/** The kinds of result that only repeat the lines which were streamed. */
const STREAMED = /^(events|transcript|log)_brief$/;
const INEXACT_PATCH =
  "orcr: warning: Control characters in the patch are spelled out, or it is cut. To apply it, take it from the JSON: " +
  "jq -j .result.patch\n";

/** Turns a verb's output into what is printed. */
export interface Printer {
  line(line: object): string;
  envelope(envelope: Envelope): { stdout: string | Generator<string>; stderr?: string };
}

export function printerOf(format: "text" | "markdown", hasDeltas: boolean, env: Environment): Printer {
  if (format === "markdown") return { line: () => "", envelope: (envelope) => ({ stdout: markdownOf(envelope) }) };
  const screenOf = (fd: 1 | 2): Screen => {
    if (!isatty(fd)) return { width: null, colour: false };
    // A terminal that has been given no size reports 0.
    const { columns } = fd === 1 ? process.stdout : process.stderr;
    return { width: columns || 80, colour: !env.NO_COLOR && env.TERM !== "dumb" };
  };
  return textPrinter(screenOf(1), screenOf(2), hasDeltas);
}

/** stdout has an answer alone, so that a script can take it. What is said about it is for a person who watches stderr. */
export function textPrinter(screen: Screen, aside: Screen, hasDeltas = false): Printer {
  const stream = new TextStream(screen, hasDeltas);
  return {
    line: (line) => stream.write(line as StreamLine),
    envelope(envelope) {
      const result = (envelope.result ?? {}) as Partial<BriefTurn & { patch: string }>;
      const { body, about } = layOut(envelope, (table) => fitsOn(screen, table));
      const isRepeat =
        stream.hasBegun && (STREAMED.test(envelope.kind) || (result.text === stream.shown && !result.question));
      const stdout = stream.endLine() + (isRepeat ? "" : textOf(body, screen));
      if (result.patch && screen.width === null && stdout !== result.patch) return { stdout, stderr: INEXACT_PATCH };
      const isWatched = aside.width !== null && about.length > 0;
      const notes = isWatched ? (body.length > 0 ? "\n" : "") + textOf(about, aside) : "";
      // The hint of a `blocked` error says the same.
      return { stdout, stderr: notes + (envelope.error?.code === "blocked" ? "" : howToAnswer(result, aside)) };
    },
  };
}

/** For the first turn in the result that has a question. */
function howToAnswer(result: object, screen: Screen): string {
  const inner = Object.entries(result).flatMap(([key, value]) => (key === "output" ? [] : value));
  const turns: (Partial<BriefTurn> | null)[] = [result, ...inner];
  const { path, question } = turns.find((turn) => turn?.path && turn.question?.kind) ?? {};
  if (!question) return "";
  const reply = question.kind === "permission" ? "--allow (or --deny)" : question.parts ? "--answers JSON" : "ANSWER";
  return lineOf([[`Reply with: orcr agent answer ${path} ${reply}`, "yellow"]], screen);
}
