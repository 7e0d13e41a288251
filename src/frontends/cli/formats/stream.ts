import { spelledOut } from "../../../contract/clip.js";
import type { AgentEvent, DeltaCutLine, DeltaLine, Handle } from "../../../contract/event.js";
import type { LogLine } from "../../../contract/run.js";
import type { Piece } from "../../../contract/styled-text.js";
import type { TranscriptLine } from "../../../contract/transcript.js";
import { wordsOfMessage } from "../../../verbs/shared/brief/agents.js";
import { cut } from "../../terminal/paint.js";
import { cellOf } from "./blocks.js";
import { lineOf, type Screen, textOf } from "./text.js";

export type StreamLine = AgentEvent | Handle | DeltaLine | DeltaCutLine | LogLine | TranscriptLine;

/** Among deltas, only these events get a line. The rest would bury the text. */
const NOTABLE = /^(tool_call|denied|notice|blocked|retry|deferred|transient_retry|fallback|hook_failed)$/;

/** Writes the lines of a stream as text. */
export class TextStream {
  hasBegun = false;
  /** The newest message, as far as deltas have shown it. */
  shown = "";
  /** The agents that are in the middle of a message. */
  private readonly writing = new Set<string>();
  private lastWriter: string | null = null;
  private agents = 0;
  private isInLine = false;

  constructor(
    private readonly screen: Screen,
    private readonly hasDeltas: boolean,
  ) {}

  write(line: StreamLine): string {
    this.hasBegun = true;
    switch (line.kind) {
      case "handle":
        this.agents++;
        return "";
      case "delta":
        return this.delta(line);
      case "delta_cut":
        this.writing.delete(line.agent_id);
        this.shown = "";
        return this.endLine() + lineOf([[`[${line.path} left this message unfinished]`, "dim"]], this.screen);
      case "event":
        if (line.type === "message" && this.hasDeltas) {
          // A pane gives no deltas, and nor does a message that was written before this call.
          const whole = this.writing.has(line.agent_id) ? "" : this.delta({ ...line, text: line.data.text });
          this.writing.delete(line.agent_id);
          return whole + (this.lastWriter === line.agent_id ? this.endLine() : "");
        }
        return this.hasDeltas && !NOTABLE.test(line.type) ? "" : this.endLine() + this.event(line);
      case "log_line":
        return `${spelledOut(line.text.replace(/\r$/, ""))}\n`;
      case "transcript_message": {
        const heading = lineOf([[line.message.role, "bold"]], this.screen);
        return `${heading}${textOf([{ type: "prose", text: wordsOfMessage(line.message) }], this.screen)}\n`;
      }
    }
  }

  /** Ends the line that deltas have begun, if they have. */
  endLine(): string {
    const end = this.isInLine ? "\n" : "";
    this.isInLine = false;
    return end;
  }

  /** Where several agents write, each one's path heads its text. */
  private delta({ agent_id, path, text }: Pick<DeltaLine, "agent_id" | "path" | "text">): string {
    const isOther = this.lastWriter === null ? this.agents > 1 : this.lastWriter !== agent_id;
    const heading = isOther ? this.endLine() + lineOf([[path, "bold"]], this.screen) : "";
    this.shown = (this.writing.has(agent_id) && !isOther ? this.shown : "") + text;
    this.writing.add(agent_id);
    this.lastWriter = agent_id;
    this.isInLine = !text.endsWith("\n");
    // A CRLF may be split between two deltas.
    return heading + spelledOut(text.replace(/\r(?=\n|$)/g, ""));
  }

  private event({ at, path, type, data }: AgentEvent): string {
    const time = new Date(at).toTimeString().slice(0, 8);
    const head: Piece[] = [
      [time, "dim"],
      [path, "bold"],
      [type, "cyan"],
    ];
    const [words] = cellOf("data", data);
    const { width } = this.screen;
    const taken = head.reduce((sum, [text]) => sum + text.length + 2, 0);
    return lineOf([...head, [width === null ? words : cut(words, Math.max(width - taken, 1)).text]], this.screen);
  }
}
