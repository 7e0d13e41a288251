import type { Answer, Ending, Message, SessionEvent } from "../../../contract/session.js";
import type { Permissions } from "../../../contract/vocabulary.js";
import { Channel } from "../../../os/channel.js";
import { afterAttending } from "../../../os/time.js";
import { failed, SILENT_INTERRUPT } from "../../shared/endings.js";
import type { Launch, Session } from "../../shared/session.js";
import type { Connection } from "../protocol/connection.js";
import type { ClaudeRecord, RecordOf, SystemRecord } from "../protocol/records.js";
import { configure, connect, instructionsDigest } from "../settings/launch.js";
import { isReadOnly } from "../settings/permissions.js";
import { Approvals } from "../turn/approvals.js";
import { Awaited, isCommand, type Task } from "../turn/background.js";
import { endingOfExit, protocolMismatch } from "../turn/endings.js";
import { Narrator } from "../turn/narrator.js";
import { Meter } from "./meter.js";
import { Outbox } from "./outbox.js";
import { describeRetry, Judge } from "./results.js";
import { WrittenOutput } from "./written-output.js";

/** How long Claude gets to wind down once it is told to stop, or to take up a background task's outcome. */
const GRACE_MS = 3000;

/**
 * One of orcr's turns can span several of Claude's, each with a result: a late message starts another, and so does
 * the end of background work. The last result counts, once Claude is idle with neither of those open.
 */
export class ClaudeSession implements Session {
  readonly events = this.stream();
  private readonly channel = new Channel<SessionEvent>();
  private readonly emit = (event: SessionEvent): void => this.channel.push(event);
  private readonly outbox = new Outbox(this.emit);
  private readonly judge = new Judge();
  private readonly written = new WrittenOutput();
  private readonly meter = new Meter(() => this.connection.request("get_session_cost"), this.emit);
  private readonly awaited = new Awaited(this.emit);
  private readonly narrator: Narrator;
  private readonly approvals: Approvals;
  private readonly connection: Connection;

  private sessionId: string | null = null;
  private idle = true;
  /** The background work that is open, by task id. */
  private tasks = new Map<string, Task>();
  private awaits = true;
  private usedBackground = false;
  /** What the latest result means. Null while Claude is at work on the next. */
  private outcome: Ending | null = null;
  private lastOutcome: Ending | null = null;
  /** Why Claude was told to stop. */
  private stopping: Ending | null = null;
  private ending: Ending | null = null;
  private endGrace: (() => void) | undefined;

  constructor(private readonly launch: Launch) {
    this.narrator = new Narrator(launch, this.emit);
    this.approvals = new Approvals(launch, {
      emit: this.emit,
      reply: (id, reply) => this.connection.reply(id, reply),
      denied: ({ tool_use_id = "" }, { outOfBounds }) => this.narrator.denied(tool_use_id, outOfBounds),
    });
    this.connection = connect(launch, (record) => (this.ending ? this.keepStill(record) : this.read(record)));
    void this.connection.process.exited.then((exit) => {
      this.end(this.stopping ?? (this.hasWorkOpen() ? null : this.outcome) ?? endingOfExit(exit));
    });
    void this.start();
  }

  send(message: Message): void {
    this.outbox.add(message);
  }

  answer(answer: Answer): void {
    this.approvals.answer(answer);
  }

  interrupt(): void {
    this.stop(SILENT_INTERRUPT);
  }

  stopAwaiting(): void {
    this.awaits = false;
    this.reviewAwaiting();
  }

  async setPermissions(permissions: Permissions): Promise<boolean> {
    // Its tools and its sandbox are fixed at launch, and only plan and read_only have the same.
    return [permissions, this.launch.permissions].every(isReadOnly);
  }

  async close(): Promise<void> {
    const busy = !this.idle || this.tasks.size > 0 || this.sessionId === null;
    this.end(SILENT_INTERRUPT);
    await this.connection.process.stop({ busy });
  }

  private async *stream(): AsyncGenerator<SessionEvent> {
    yield* this.channel;
    // Until the reader has seen `ended` it may send more, and must hear what became of that.
    yield* this.outbox.giveBack();
    if (this.ending) yield { type: "ended", ending: this.ending };
  }

  private async start(): Promise<void> {
    if (this.launch.session.mode === "new") this.emit({ type: "memo", memo: instructionsDigest(this.launch) });
    const refusal = await configure(this.connection, this.launch);
    if (refusal) this.end(failed(refusal));
    if (this.ending || this.stopping) return;
    this.meter.start();
    this.outbox.open((record) => this.connection.process.write(record));
  }

  private read(record: ClaudeRecord): void {
    for (const reader of [this.narrator, this.meter, this.judge, this.written]) reader.read(record);
    if (record.type === "system") this.readSystem(record);
    else if (record.type === "control_request") this.approvals.receive(record);
    else if (record.type === "control_cancel_request") this.approvals.withdraw(record.request_id);
    else if (record.type === "command_lifecycle") {
      if (record.state === "started") this.outcome = null;
      this.outbox.track(record);
      if (this.sessionId !== null) this.outbox.acknowledge();
    } else if (record.type === "result") this.readResult(record);
    this.reviewAwaiting();
  }

  /** Claude lives on while the caller's check runs, and a user's hook that runs in the background can wake it. */
  private keepStill(record: ClaudeRecord): void {
    if (!this.idle || record.type !== "system" || record.subtype !== "session_state_changed") return;
    this.idle = record.state === "idle";
    if (!this.idle) this.connection.process.suspend();
  }

  private readResult(result: RecordOf<"result">): void {
    // A resumed Claude first notes the commands that its last process left unfinished, without asking the model.
    if (result.origin?.kind === "task-notification" && !result.terminal_reason && !result.is_error) {
      this.outcome = this.lastOutcome;
      return;
    }
    this.outcome = this.written.restore(this.judge.ofResult(result, this.outbox.sentRaw));
    this.lastOutcome = this.outcome;
    this.narrator.rest();
    if (this.outcome.status === "interrupted" && this.stopping === SILENT_INTERRUPT) this.stopping = this.outcome;
    if (this.outcome.status !== "completed") this.stop(this.outcome);
    else if (![...this.tasks.values()].every(isCommand))
      this.emit({ type: "notice", message: "claude has background work open." });
  }

  private readSystem(record: SystemRecord): void {
    if (record.subtype === "init") {
      const { session_id: id, model, capabilities } = record;
      if (id !== this.sessionId) this.emit({ type: "session", id, model });
      this.sessionId = id;
      this.outcome = null;
      this.outbox.acknowledge();
      if (!capabilities.includes("msg_lifecycle_v1")) this.end(protocolMismatch("doesn't acknowledge messages"));
    } else if (record.subtype === "api_retry") {
      const hopeless = this.judge.ofRetry(record);
      if (hopeless) this.stop(hopeless);
      else this.emit({ type: "notice", message: `claude is retrying after ${describeRetry(record)}.` });
    } else if (record.subtype === "background_tasks_changed") {
      const open = record.tasks.filter((task) => !task.ambient);
      this.tasks = new Map(
        open.map(({ task_id: id, task_type: kind, description: label }) => [
          id,
          this.tasks.get(id) ?? { id, kind, label },
        ]),
      );
      this.narrator.setBackground([...this.tasks.values()]);
      this.usedBackground ||= this.tasks.size > 0;
      // Claude wakes to read a task's outcome. The timer is for a task that ends with none.
      if (this.idle && this.outcome && !this.stopping) this.afterGrace(() => this.idle && this.settle());
    } else if (record.subtype === "task_started") {
      const task = this.tasks.get(record.task_id);
      if (task) task.label = this.narrator.commandOf(record.tool_use_id) ?? task.label;
    } else if (record.subtype === "session_state_changed") {
      this.idle = record.state === "idle";
      if (this.idle) this.settle();
    }
  }

  private hasWorkOpen(): boolean {
    return this.tasks.size > 0 || this.outbox.isInFlight;
  }

  private reviewAwaiting(): void {
    if (this.ending) return;
    const { outcome } = this;
    const tasks = [...this.tasks.values()];
    const answered = this.idle && !this.stopping && !this.outbox.isInFlight && outcome?.status === "completed";
    if (!answered || tasks.length === 0 || !tasks.every(isCommand)) this.awaited.tell([]);
    else if (this.awaits) this.awaited.tell(tasks, outcome.text);
    else {
      // The caller's check may yet need the commands, and Claude would wake for whatever they do meanwhile.
      this.connection.process.suspend();
      this.end(outcome);
    }
  }

  /** Claude is idle: ends the turn unless more is to come. */
  private settle(): void {
    if (!this.stopping) {
      if (this.outbox.isOpen && !this.hasWorkOpen())
        this.end(this.outcome ?? protocolMismatch("went idle without a result"));
      return;
    }
    // An interrupt that came too late to stop anything leaves the answer standing, unless that was an interim one.
    const tooLate = this.stopping.status === "interrupted" && !this.usedBackground;
    if (!this.outbox.isInFlight)
      this.end(tooLate && this.outcome?.status === "completed" ? this.outcome : this.stopping);
  }

  /** Has Claude drop its turn and its queue, so that it tells which messages it never read. */
  private stop(why: Ending): void {
    if (this.stopping || this.ending) return;
    this.stopping = why;
    this.awaited.tell([]);
    this.outbox.shut();
    if (this.idle && !this.outbox.isInFlight) this.end(why);
    else {
      void this.connection.request("interrupt", { cancel_queued: true });
      this.afterGrace(() => this.end(why));
    }
  }

  private afterGrace(action: () => void): void {
    this.endGrace?.();
    this.endGrace = afterAttending(GRACE_MS, action);
  }

  private end(ending: Ending): void {
    this.ending ??= ending;
    this.endGrace?.();
    this.outbox.shut();
    this.channel.close();
  }
}
