import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, rmSync } from "node:fs";
import { VERSION } from "../../contract/envelope.js";
import { messageOf } from "../../contract/errors.js";
import type { AgentEvent, DeltaCutLine, DeltaLine } from "../../contract/event.js";
import { can } from "../../core/rights/support.js";
import { writePrivateFile } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { LineSplitter } from "../../os/lines.js";
import { ring } from "../../os/locks/bell.js";
import { type Lock, takeLock } from "../../os/locks/lock.js";
import { type Redactor, StreamRedactor } from "../../os/secrets/redactor.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call, Connectable, Deltas } from "../runtime/call.js";
import { makeHomeDirectory, refuseInSandbox } from "../runtime/runtime.js";
import { type Frame, ListenerFolder, type Wanted } from "./folder.js";

const CHUNK_BYTES = 64 * 2 ** 10;
/** After one of these, the message that was being written can't go on. */
const CUTTING: AgentEvent["type"][] = ["message", "outcome", "transient_retry", "deferred", "fallback"];

type Source = Pick<DeltaLine, "agent_id" | "path" | "turn_number">;

interface Spool {
  attemptId: string;
  source: Source;
  fd: number;
  lines: LineSplitter;
}

interface Received {
  source: Source;
  frame: Frame;
}

/** Makes a verb listen from when it connects. That is before it starts a turn, so the runner finds it at the first word. */
export function withDeltas<Context extends Connectable>(context: Context, redactor: Redactor): Context & Disposable {
  let deltas: DeltaListener | undefined;
  const connect: Connectable["connect"] = async (options) => {
    const call = await context.connect(options);
    deltas ??= new DeltaListener(call, redactor);
    return { ...call, deltas };
  };
  return { ...context, connect, [Symbol.dispose]: () => deltas?.[Symbol.dispose]() };
}

/** A verb's side of deltas: reads the spools that runners make for it, and emits their text among the events. */
class DeltaListener implements Deltas, Disposable {
  readonly bell: string;
  private readonly folder: ListenerFolder;
  private readonly lock: Lock | null;
  private readonly wanted = { agents: new Set<string>(), below: new Set<string>() };
  private readonly spools = new Set<Spool>();
  private readonly chunk = Buffer.alloc(CHUNK_BYTES);
  /** The frames that wait for their place among the events, by agent. */
  private readonly pending = new Map<string, Received[]>();
  /** The message that each agent is writing. */
  private readonly open = new Map<string, { source: Source; redactor: StreamRedactor }>();

  /** `redactor` knows the caller's secrets. The runner has taken out the agent's. */
  constructor(
    private readonly call: Pick<Call, "runtime" | "emit" | "warn">,
    private readonly redactor: Redactor,
  ) {
    const { runtime } = call;
    refuseInSandbox(runtime);
    this.folder = new ListenerFolder(runtime.home, randomUUID());
    this.bell = this.folder.bell;
    // The lock comes first, since a folder without one is swept away.
    this.lock = runtime.store.db.guard(() => takeLock(this.folder.lock, 1000));
    makeHomeDirectory(runtime, this.folder.path);
  }

  want(ids: string[], tree: boolean): void {
    const { agents, below } = this.wanted;
    for (const id of ids) for (const set of tree ? [agents, below] : [agents]) set.add(id);
    const wanted: Wanted = { agents: [...agents], below: [...below] };
    // Without the file, runners only send more than is needed.
    ignoreErrors(() => writePrivateFile(this.folder.wanted, JSON.stringify(wanted)));
    // A runner whose model is pausing in the middle of a message would not look for listeners until later.
    ring(this.call.runtime.home.runnerBell);
  }

  follow(agent: AgentRow): void {
    this.wanted.agents.add(agent.id);
    if (ignoreErrors(() => can(this.call.runtime, agent, "deltas")) === false)
      this.call.warn(`${agent.provider} on ${agent.host} gives no deltas. Its message events have the text.`);
  }

  interleave(readEvents: () => AgentEvent[]): void {
    // A frame that is read before the events follows no event that they lack. And a frame that comes before one of
    // these events was written before it, so the second reading has it.
    this.receive();
    const due = new Set([...this.pending.values()].flat());
    const events = readEvents();
    if (events.length > 0) this.receive();
    for (const event of events) {
      this.pass(event.agent_id, ({ frame: [after] }) => after < event.seq);
      const writing = this.open.get(event.agent_id);
      if (CUTTING.includes(event.type) && writing?.source.turn_number === event.turn_number) this.cut(event.agent_id);
      this.call.emit?.(event);
    }
    for (const id of this.pending.keys()) this.pass(id, (received) => due.has(received));
  }

  [Symbol.dispose](): void {
    for (const { fd } of this.spools) closeSync(fd);
    this.spools.clear();
    this.folder.remove();
    this.lock?.release();
  }

  private receive(): void {
    for (const spool of this.spools) this.read(spool);
    for (const attemptId of this.folder.newAttempts()) this.take(attemptId);
  }

  /** Opens a new spool, and takes its name away. */
  private take(attemptId: string): void {
    const { attempts, turns, agents } = this.call.runtime.store;
    const path = this.folder.spoolOf(attemptId);
    try {
      const attempt = attempts.find(attemptId);
      if (!attempt) return;
      const { agent_id, number } = turns.get(attempt.turn_id);
      const source = { agent_id, path: agents.get(agent_id).path, turn_number: number };
      const spool = { attemptId, source, fd: openSync(path, "r"), lines: new LineSplitter() };
      this.spools.add(spool);
      this.read(spool);
    } catch (thrown) {
      this.call.warn(`Some deltas are missing: ${messageOf(thrown)}`);
    } finally {
      rmSync(path, { force: true });
    }
  }

  private read(spool: Spool): void {
    const { attemptId, source, fd, lines } = spool;
    // In this order, so that a spool is closed only after its last frame.
    const isOver = this.call.runtime.store.attempts.find(attemptId)?.released_at !== null;
    const pending = this.pending.get(source.agent_id) ?? [];
    for (let size = readSync(fd, this.chunk); size > 0; size = readSync(fd, this.chunk)) {
      // The writer is orcr's own, so its frames need no parsing.
      for (const line of lines.split(this.chunk.subarray(0, size)))
        pending.push({ source, frame: JSON.parse(line) as Frame });
    }
    // The spools of an agent's attempts may be found in any order.
    pending.sort((a, b) => a.frame[0] - b.frame[0]);
    if (pending.length > 0) this.pending.set(source.agent_id, pending);
    if (isOver && this.spools.delete(spool)) closeSync(fd);
  }

  /** Emits the agent's frames up to the first that is not due. */
  private pass(agentId: string, isDue: (received: Received) => boolean): void {
    const pending = this.pending.get(agentId) ?? [];
    const held = pending.findIndex((received) => !isDue(received));
    const due = pending.splice(0, held === -1 ? pending.length : held);
    if (pending.length === 0) this.pending.delete(agentId);
    if (this.wanted.agents.has(agentId)) for (const received of due) this.emitFrame(received);
  }

  private emitFrame({ source, frame: [, part, piece] }: Received): void {
    const id = source.agent_id;
    if (part === "begin") {
      this.cut(id);
      this.open.set(id, { source, redactor: new StreamRedactor(this.redactor) });
    }
    const text = this.open.get(id)?.redactor.push(piece, { last: part === "end" });
    if (text) this.call.emit?.({ v: VERSION, kind: "delta", ...source, text } satisfies DeltaLine);
    if (part === "end") this.open.delete(id);
  }

  /** Gives up the agent's open message. What was held back of it may be most of a secret, and is never shown. */
  private cut(agentId: string): void {
    const writing = this.open.get(agentId);
    this.open.delete(agentId);
    if (writing) this.call.emit?.({ v: VERSION, kind: "delta_cut", ...writing.source } satisfies DeltaCutLine);
  }
}
