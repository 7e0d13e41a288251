import { parseJson } from "../../os/json/json.js";
import { Tail } from "../../os/streams/tail.js";
import type { Hook, HookKind, TurnReader } from "../../providers/shared/tui.js";
import type { PaneProgress } from "../../store/panes.js";
import { type HookFacts, type PaneFolder, takeHook } from "./folder.js";

/** Reads a TUI's journal and transcript on from where the last runner stopped, and passes both to the turn's reader. */
export class LogFollower {
  pid: number | null;
  session: PaneProgress["session"];
  exitCode: number | null = null;
  /** Null between turns, when there is nothing to read in the transcript. */
  reader: TurnReader | null = null;
  private readonly journal: Tail;
  private transcript: Tail | null;
  /** The turn's id, until it is found in the transcript. The lines before that belong to earlier turns. */
  private skipTo: string | null = null;
  private pendingHooks: Hook[] = [];

  constructor(
    private readonly folder: PaneFolder,
    { pid, session, journal_offset, transcript }: PaneProgress,
    /** Called for each prompt, whoever typed it. Gives the reader of the turn that it starts or joins. */
    private readonly onPrompt: (text: string) => TurnReader,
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

  /** Reads both files to their ends. Gives whether there was anything new. */
  catchUp(): boolean {
    let any = false;
    for (let more = true; more; any ||= more) {
      // The size is taken first, so that each hook is read before any record that was written after it.
      const [transcript, end] = [this.transcript, this.transcript?.size()];
      more = this.readJournal();
      if (transcript === this.transcript && this.readTranscript(end)) more = true;
    }
    return any;
  }

  /** Drops the reader, and lets the hooks that still wait for a decision exit without one. */
  endTurn(): void {
    this.reader = null;
    for (const hook of this.pendingHooks.splice(0)) hook.reply(null);
  }

  private readJournal(): boolean {
    const before = this.journal.offset;
    for (const entry of this.folder.entries(this.journal)) {
      if ("file" in entry) this.onHook(entry.type, entry.file);
      else if (entry.type === "started") this.pid = entry.pid;
      else this.exitCode = entry.code;
    }
    return this.journal.offset > before;
  }

  private onHook(kind: HookKind, file: string): void {
    const { hook, facts } = takeHook(kind, file);
    if (facts && !facts.agent_id) this.trackSession(kind, facts);
    if (kind === "hold" && this.reader) this.pendingHooks.push(hook);
    else if (kind === "hold") hook.reply(null);
    if (kind === "hold" || !facts?.agent_id) this.reader?.onHook(hook);
  }

  private trackSession(kind: HookKind, facts: HookFacts): void {
    this.session = { id: facts.session_id, model: facts.model ?? this.session?.model ?? null };
    if (kind !== "prompt") return;
    const path = facts.transcript_path;
    const moved = Boolean(path) && path !== this.transcript?.path;
    if (path && moved) this.transcript = new Tail(path);
    if (moved || !this.reader) this.skipTo = facts.prompt_id ?? facts.turn_id ?? null;
    this.reader = this.onPrompt(facts.prompt);
  }

  private readTranscript(end: number | undefined): boolean {
    if (!this.reader || !this.transcript) return false;
    const before = this.transcript.offset;
    for (const line of this.transcript.lines(end)) {
      if (this.skipTo !== null && !line.includes(this.skipTo) && !this.reader.beginsAt?.(line)) continue;
      this.skipTo = null;
      this.reader.read(parseJson(line.toString()));
    }
    return this.transcript.offset > before;
  }
}
