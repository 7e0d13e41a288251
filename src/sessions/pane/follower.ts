import { parseJson } from "../../os/json.js";
import { Tail } from "../../os/tail.js";
import type { Hook, TurnReader } from "../../providers/shared/tui.js";
import type { PaneProgress } from "../../store/panes.js";
import type { PaneFolder } from "./folder.js";
import { type HookFacts, takeHook } from "./hooks.js";

interface Listener {
  /** A prompt was submitted, by anyone. Gives the reader of the turn that it starts or joins. */
  onPrompt(text: string): TurnReader;
}

/** Reads a TUI's journal and transcript on from where the last runner stopped, in the order of cause and effect. */
export class Follower {
  pid: number | null;
  session: PaneProgress["session"];
  exitCode: number | null = null;
  /** Null between turns, when there is nothing to read in the transcript. */
  reader: TurnReader | null = null;
  private readonly journal: Tail;
  private transcript: Tail | null;
  /** The turn's id, until the transcript has been skipped to it. What comes before is history. */
  private sought: string | null = null;
  private holds: Hook[] = [];

  constructor(
    private readonly folder: PaneFolder,
    { pid, session, journal_offset, transcript }: PaneProgress,
    private readonly listener: Listener,
  ) {
    this.pid = pid;
    this.session = session;
    this.journal = new Tail(folder.journal, journal_offset);
    this.transcript = transcript && new Tail(transcript.path, transcript.offset);
  }

  get progress(): PaneProgress {
    const { pid, session, transcript } = this;
    const place = transcript && { path: transcript.path, offset: transcript.offset };
    return { pid, session, journal_offset: this.journal.offset, transcript: place };
  }

  /** The files whose changes mean that there is more to read. */
  get watched(): string[] {
    const ofTurn = this.reader ? [this.transcript?.path, this.reader.watched] : [];
    return [this.journal.path, ...ofTurn].filter((path) => path !== undefined);
  }

  /** Whether there was anything new. */
  catchUp(): boolean {
    let any = false;
    for (let more = true; more; any ||= more) {
      // Measured first, so that every hook that came before these records is read before them.
      const [transcript, end] = [this.transcript, this.transcript?.size()];
      more = this.readJournal();
      if (transcript === this.transcript && this.readTranscript(end)) more = true;
    }
    return any;
  }

  /** Lets go of the turn, and of the hooks that still wait for a decision. */
  endTurn(): void {
    this.reader = null;
    for (const hook of this.holds.splice(0)) hook.reply(null);
  }

  private readJournal(): boolean {
    const before = this.journal.offset;
    for (const entry of this.folder.entries(this.journal)) {
      if ("file" in entry) this.hear(takeHook(entry.type, entry.file));
      else if (entry.type === "started") this.pid = entry.number;
      else this.exitCode = entry.number;
    }
    return this.journal.offset > before;
  }

  private hear({ hook, facts }: ReturnType<typeof takeHook>): void {
    if (facts && !facts.agent_id) this.learn(hook, facts);
    if (hook.kind === "hold" && this.reader) this.holds.push(hook);
    else if (hook.kind === "hold") hook.reply(null);
    if (hook.kind === "hold" || !facts?.agent_id) this.reader?.onHook(hook);
  }

  private learn({ kind }: Hook, facts: HookFacts): void {
    this.session = { id: facts.session_id, model: facts.model ?? this.session?.model ?? null };
    if (kind !== "prompt") return;
    const path = facts.transcript_path;
    const moved = Boolean(path) && path !== this.transcript?.path;
    if (path && moved) this.transcript = new Tail(path, 0);
    if (moved || !this.reader) this.sought = facts.prompt_id ?? facts.turn_id ?? null;
    this.reader = this.listener.onPrompt(facts.prompt);
  }

  private readTranscript(end: number | undefined): boolean {
    if (!this.reader || !this.transcript) return false;
    const before = this.transcript.offset;
    for (const line of this.transcript.lines(end)) {
      if (this.sought !== null && !line.includes(this.sought) && !this.reader.beginsAt?.(line)) continue;
      this.sought = null;
      this.reader.read(parseJson(line.toString()));
    }
    return this.transcript.offset > before;
  }
}
