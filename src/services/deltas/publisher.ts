import { closeSync, openSync, writeFileSync } from "node:fs";
import { messageOf, systemCode } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import type { Delta } from "../../contract/session.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { readJsonFile } from "../../os/json/json.js";
import { ring } from "../../os/locks/bell.js";
import { StreamRedactor } from "../../os/secrets/redactor.js";
import type { AttemptRow } from "../../store/attempts.js";
import type { Runtime } from "../runtime/runtime.js";
import { type Frame, type ListenerFolder, sweepListeners, type Wanted } from "./folder.js";

/** What a publisher needs of its runner. */
export interface Reporter {
  /** Records the events that came before now, so that a frame can name its place among them. False if the attempt is over. */
  record(): boolean;
  notice(message: string): void;
}

interface Spool {
  folder: ListenerFolder;
  /** Null once it has failed. */
  fd: number | null;
  bytes: number;
  /** Set once the listener has been given the start of the open message. */
  redactor: StreamRedactor | null;
}

/** The runner's side of deltas: passes what the model writes to whoever listens. A spool's fault never reaches the turn. */
export class DeltaPublisher implements Disposable {
  private readonly spools = new Map<string, Spool>();
  /** The open message so far, for a listener that comes late. Null between messages. */
  private written: string | null = null;

  constructor(
    private readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
    private readonly reporter: Reporter,
  ) {}

  add({ text, first }: Omit<Delta, "type">): void {
    if (first) {
      this.written = text;
      for (const spool of this.spools.values()) spool.redactor = null;
      this.findListeners();
    } else if (this.written !== null) {
      this.written += text;
      for (const spool of this.spools.values()) this.send(spool, "more", text);
      // What is not passed on here is passed on, or reported, when the message ends.
      if (this.written.length > LIMITS.delta_bytes) this.written = null;
    }
  }

  /** Takes the whole message. Listeners get what they lack of it, or all of it anew if its deltas said something else. */
  end(message: string): void {
    const { written } = this;
    if (written === null && message === "") return;
    if (written !== null && message.startsWith(written)) {
      this.findListeners();
      this.add({ text: message.slice(written.length), first: false });
    } else this.add({ text: message, first: true });
    for (const spool of this.spools.values()) this.send(spool, "end", "");
    this.written = null;
  }

  /** Gives the open message to listeners that don't have it, and lets go of those that have left. */
  findListeners(): void {
    if (this.written === null) return;
    const folders = sweepListeners(this.runtime.home).filter((folder) => this.isWantedBy(folder));
    for (const [id, spool] of this.spools) {
      if (!folders.some((folder) => folder.id === id) && this.spools.delete(id)) close(spool);
    }
    for (const folder of folders) {
      const spool = this.spools.get(folder.id) ?? this.open(folder);
      if (spool.redactor || spool.fd === null) continue;
      spool.redactor = new StreamRedactor(redactorOf(this.runtime.store, this.attempt.agent_id));
      this.send(spool, "begin", this.written);
    }
  }

  [Symbol.dispose](): void {
    for (const spool of this.spools.values()) close(spool);
    // One that died before it could open its spool has left that on disk.
    if (this.spools.size > 0) sweepListeners(this.runtime.home);
  }

  private isWantedBy(folder: ListenerFolder): boolean {
    const wanted = ignoreErrors(() => readJsonFile(folder.wanted)) as Wanted | undefined;
    if (!wanted || wanted.agents.includes(this.attempt.agent_id)) return true;
    const { nodes } = this.runtime.store;
    return nodes.ancestorsOf(nodes.get(this.attempt.agent_id)).some(({ id }) => wanted.below.includes(id));
  }

  private open(folder: ListenerFolder): Spool {
    const spool: Spool = { folder, fd: null, bytes: 0, redactor: null };
    this.spools.set(folder.id, spool);
    try {
      spool.fd = openSync(folder.spoolOf(this.attempt.id), "a", 0o600);
    } catch (thrown) {
      // Without its folder, the listener has just left.
      if (systemCode(thrown) !== "ENOENT") this.giveUp(spool, thrown);
    }
    return spool;
  }

  private send(spool: Spool, part: Frame[1], piece: string): void {
    const { fd, redactor } = spool;
    if (fd === null || redactor === null) return;
    const text = redactor.push(piece, { last: part === "end" });
    if ((part === "more" && text === "") || !this.reporter.record()) return;
    const frame: Frame = [this.runtime.store.events.lastSeqOf(this.attempt.agent_id), part, text];
    const line = Buffer.from(`${JSON.stringify(frame)}\n`);
    spool.bytes += line.length;
    try {
      if (spool.bytes > LIMITS.delta_bytes) throw new RangeError(`they are over ${LIMITS.delta_bytes} bytes`);
      writeFileSync(fd, line);
      ring(spool.folder.bell);
    } catch (thrown) {
      this.giveUp(spool, thrown);
    }
  }

  private giveUp(spool: Spool, thrown: unknown): void {
    close(spool);
    this.reporter.notice(`A listener gets no more deltas: ${messageOf(thrown)}. The turn's text will be whole.`);
  }
}

function close(spool: Spool): void {
  const { fd } = spool;
  spool.fd = null;
  if (fd !== null) ignoreErrors(() => closeSync(fd));
}
