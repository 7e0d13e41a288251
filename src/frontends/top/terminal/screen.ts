import { matchesKey, parseKey, StdinBuffer } from "@earendil-works/pi-tui";
import { printable } from "../../../contract/clip.js";

/** The alternate screen, no cursor, no wrapping at the edge, and bracketed paste. */
const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

export interface Key {
  /** Such as "q", "enter" or "ctrl+c". A paste is "paste", whatever it holds, so that it never acts as keys. */
  name: string;
  /** For a text field. */
  data: string;
}

interface ScreenEvents {
  key(key: Key): void;
  resize(): void;
  hangUp(): void;
}

/** The whole terminal, from `enter` until `leave`. It writes only the lines that have changed. */
export class Screen {
  private readonly input = new StdinBuffer();
  private shown: string[] | null = null;
  private lent = false;

  constructor(private readonly events: ScreenEvents) {
    // Keys come in bursts, and one of them may give the terminal away.
    const pass = (key: Key): unknown => this.shown && events.key(key);
    this.input.on("data", (data) => pass({ name: nameOfKey(data), data }));
    this.input.on("paste", (text) => pass({ name: "paste", data: `\x1b[200~${printable(text)}\x1b[201~` }));
    for (const stream of [process.stdin, process.stdout]) stream.on("error", events.hangUp);
    process.stdin.setEncoding("utf8").on("end", events.hangUp);
  }

  get size(): { width: number; height: number } {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  enter(): void {
    this.shown = [];
    // Before the CLI's own listeners, so that what it prints on its way out is not lost with the alternate screen.
    process.prependListener("uncaughtException", this.leave).on("exit", this.leave);
    process.stdin.setRawMode(true).on("data", this.read).resume();
    process.stdout.on("resize", this.resized).write(ENTER);
    // Makes Node read the size again: a resize while the terminal was lent was signalled only to its borrower.
    process.kill(process.pid, "SIGWINCH");
    this.events.resize();
  }

  readonly leave = (): void => {
    this.lent = false;
    if (this.shown === null) return;
    this.shown = null;
    this.input.clear();
    process.off("uncaughtException", this.leave).off("exit", this.leave);
    process.stdout.off("resize", this.resized).write(LEAVE);
    process.stdin.off("data", this.read).pause().setRawMode(false);
  };

  /** Lends the terminal, as it was found, to something else. It is taken back afterwards, unless `leave` came first. */
  async lend<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    this.leave();
    this.lent = true;
    try {
      return await work();
    } finally {
      if (this.lent) this.enter();
    }
  }

  draw(lines: string[]): void {
    const { shown } = this;
    if (shown === null) return;
    const changes = lines.map((line, at) => (line === shown[at] ? "" : `\x1b[${at + 1}H\x1b[2K${line}`)).join("");
    this.shown = lines;
    // Synchronized output (mode 2026) shows the changes at once, on terminals that support it.
    if (changes !== "") process.stdout.write(`\x1b[?2026h${changes}\x1b[?2026l`);
  }

  private readonly read = (data: string): void => this.input.process(data);

  private readonly resized = (): void => {
    this.shown = [];
    this.events.resize();
  };
}

/** parseKey doesn't know Home and End as tmux and the Linux console send them. */
function nameOfKey(data: string): string {
  return parseKey(data) ?? (["home", "end"] as const).find((name) => matchesKey(data, name)) ?? "";
}
