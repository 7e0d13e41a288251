import { execFile, execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import { emitKeypressEvents, type Key } from "node:readline";
import type { Answer, SessionEvent } from "../../../contract/session.js";
import { parseJson } from "../../../os/json/json.js";
import { MockAgent } from "../agent/agent.js";
import { SESSION_GONE, type TuiRecord, type TuiSettings } from "../agent/protocol.js";

const BRACKET_PASTES = "\x1b[?2004h";
const CLEAR_LINE = "\r\x1b[K";
const SHOWN_CHARS = 60;

/** The mock as a TUI: a conversation that scrolls, over a prompt box of one line. Esc interrupts; ctrl+d quits. */
export class MockScreen {
  private readonly agent: MockAgent;
  private session: { id: string; model: string | null } | null = null;
  private draft = "";
  private pasting = false;
  /** What the agent is waiting for, and the hook that has asked orcr for it. */
  private asking: { kind: string; withdraw(): void } | null = null;

  constructor(private readonly settings: TuiSettings) {
    this.agent = new MockAgent(settings, (event) => event.type === "delta" || this.onEvent(event));
    emitKeypressEvents(process.stdin, { escapeCodeTimeout: 20 } as never);
    process.stdin.setRawMode(true).on("keypress", (text, key) => this.onKey(text ?? "", key));
    process.stdin.on("end", () => process.exit());
    process.stdout.write(BRACKET_PASTES);
    this.runHook("note", {});
    this.show();
  }

  private onKey(text: string, { name, ctrl, sequence }: Key): void {
    if (name === "paste-start" || name === "paste-end") this.pasting = name === "paste-start";
    else if (this.pasting) this.draft += sequence;
    else if (name === "return") this.submit();
    else if (name === "escape") this.agent.interrupt();
    else if (name === "backspace") this.draft = this.draft.slice(0, -1);
    else if (ctrl && name === "u") this.draft = "";
    else if (ctrl && (name === "d" || name === "c")) process.exit();
    else if (!ctrl) this.draft += text;
    if (!this.pasting) this.show();
  }

  private submit(): void {
    const [text, id] = [this.draft, randomUUID()];
    if (text === "") return;
    this.draft = "";
    this.show(`you: ${text}`);
    if (this.asking) {
      const { kind } = this.asking;
      this.log({ type: "unblocked" });
      this.reply(
        kind === "permission"
          ? { kind, allow: text === "y", reason: null }
          : { kind: "question", answers: { q1: [text] } },
      );
      return;
    }
    this.agent.send(text, () => {
      this.runHook("prompt", { prompt: text, prompt_id: id });
      this.log({ type: "taken", id });
    });
  }

  private onEvent(event: SessionEvent): void {
    if (event.type === "session") this.session = event;
    else if (event.type === "blocked") this.ask(event);
    else if (event.type === "ended" && this.session === null) {
      process.stderr.write(`${SESSION_GONE.message}\n`);
      process.exit(1);
    } else this.log(event);
    if (event.type !== "ended") return;
    this.asking?.withdraw();
    this.asking = null;
    this.show(`mock: ${event.ending.status === "completed" ? event.ending.text : `(${event.ending.status})`}`);
  }

  private ask(event: Extract<SessionEvent, { type: "blocked" }>): void {
    const { hooks } = this.settings;
    this.show(`mock asks: ${event.blocked.message}`);
    const hook =
      hooks &&
      execFile("/bin/sh", ["-c", `exec ${hooks.hold}`], (_error, printed) => {
        if (printed) this.reply(parseJson(printed) as Answer);
      });
    hook?.stdin?.end(this.payload({ event }));
    this.asking = { kind: event.blocked.kind, withdraw: () => hook?.kill() };
  }

  private reply(answer: Answer): void {
    this.asking?.withdraw();
    this.asking = null;
    this.agent.answer(answer);
  }

  private runHook(kind: "note" | "prompt", fields: object): void {
    const { hooks } = this.settings;
    if (hooks) execFileSync("/bin/sh", ["-c", hooks[kind]], { input: this.payload(fields) });
  }

  private payload(fields: object): string {
    const { id, model } = this.session ?? {};
    return JSON.stringify({ session_id: id, model, transcript_path: this.settings.log, ...fields });
  }

  private log(record: TuiRecord): void {
    appendFileSync(this.settings.log, `${JSON.stringify(record)}\n`);
  }

  /** Adds to the conversation, if there is text, and draws the prompt box below it. */
  private show(text?: string): void {
    const said = text === undefined ? "" : `${oneLine(text)}\n`;
    process.stdout.write(`${CLEAR_LINE}${said}mock> ${oneLine(this.draft.slice(-SHOWN_CHARS))}`);
  }
}

function oneLine(text: string): string {
  return text.slice(0, 2000).replace(/\p{Cc}/gu, " ");
}
