import type { Answer, Ending, Message, SessionEvent } from "../../../contract/session.js";
import { mayWrite, type Permissions } from "../../../contract/vocabulary.js";
import { AsyncQueue } from "../../../os/streams/async-queue.js";
import { setActiveTimeout } from "../../../os/time.js";
import { failed, SILENT_INTERRUPT } from "../../shared/endings.js";
import type { Launch, Session } from "../../shared/session.js";
import type { Connection } from "../protocol/connection.js";
import type { Task } from "../protocol/content.js";
import type { ClaudeRecord, RecordOf, SystemRecord } from "../protocol/records.js";
import { configure, connect, instructionsDigest } from "../settings/launch.js";
import { Approvals, toolRequestSchema } from "../turn/approvals.js";
import { AwaitedCommands, isCommand } from "../turn/background.js";
import { endingOfExit, protocolMismatch } from "../turn/endings.js";
import { Narrator } from "../turn/narrator.js";
import { Meter } from "./meter.js";
import { Outbox } from "./outbox.js";
import { describeRetry, Results } from "./results.js";

/** How long Claude gets to stop once it is interrupted, or to react to the end of a background task. */
const GRACE_MS = 3000;

/**
 * One of orcr's turns can span several of Claude's, each with a result: a late message starts another, and so does
 * the end of background work. The last result counts, once Claude is idle with neither of those open.
 */
export class ClaudeSession implements Session {
  readonly events = this.stream();
  private readonly queue = new AsyncQueue<SessionEvent>();
  private readonly emit = (event: SessionEvent): void => this.queue.push(event);
  private readonly outbox = new Outbox(this.emit);
  private readonly results: Results;
  private readonly meter = new Meter(() => this.connection.request("get_session_cost"), this.emit);
  private readonly awaited = new AwaitedCommands(this.emit);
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
    this.results = new Results(launch.env);
    this.narrator = new Narrator(launch, this.emit);
    this.approvals = new Approvals(launch, this.emit);
    this.connection = connect(launch, (record) => (this.ending ? this.suspendIfWoken(record) : this.read(record)));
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
    return ![permissions, this.launch.permissions].some(mayWrite);
  }

  async close(): Promise<void> {
    const busy = !this.idle || this.tasks.size > 0 || this.sessionId === null;
    this.end(SILENT_INTERRUPT);
    await this.connection.process.stop({ busy });
  }

  private async *stream(): AsyncGenerator<SessionEvent> {
    yield* this.queue;
    // The runner may send more until it has read `ended`, and must learn that those messages were not delivered.
    yield* this.outbox.drainUndelivered();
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
    for (const reader of [this.narrator, this.meter, this.results]) reader.read(record);
    if (record.type === "system") this.readSystem(record);
    else if (record.type === "control_request") this.readRequest(record);
    else if (record.type === "control_cancel_request") this.approvals.withdraw(record.request_id);
    else if (record.type === "command_lifecycle") {
      if (record.state === "started") this.outcome = null;
      this.outbox.track(record);
      if (this.sessionId !== null) this.outbox.acknowledge();
    } else if (record.type === "result") this.readResult(record);
    this.reviewAwaiting();
  }

  /** Suspends Claude if a user's hook wakes it after the turn, while it is kept alive for the caller's check. */
  private suspendIfWoken(record: ClaudeRecord): void {
    if (!this.idle || record.type !== "system" || record.subtype !== "session_state_changed") return;
    this.idle = record.state === "idle";
    if (!this.idle) this.connection.process.suspend();
  }

  private readRequest({ request_id: id, request: body }: RecordOf<"control_request">): void {
    const request = body.subtype === "can_use_tool" && toolRequestSchema.safeParse(body).data;
    if (!request) return void this.connection.reply(id, { error: `orcr doesn't answer ${body.subtype}` });
    this.approvals.decide(id, request, (response, denial) => {
      if (denial) this.narrator.denied(request.tool_use_id ?? "", denial.outOfBounds);
      this.connection.reply(id, { response });
    });
  }

  private readResult(result: RecordOf<"result">): void {
    // A resumed Claude first notes the commands that its last process left unfinished, without asking the model.
    if (result.origin?.kind === "task-notification" && !result.terminal_reason && !result.is_error) {
      this.outcome = this.lastOutcome;
      return;
    }
    this.outcome = this.results.ofResult(result, this.outbox.sentRaw);
    this.lastOutcome = this.outcome;
    this.narrator.noteAnswered();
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
      const ending = this.results.ofRetry(record);
      if (ending) this.stop(ending);
      else this.emit({ type: "notice", message: `claude is retrying after ${describeRetry(record)}.` });
    } else if (record.subtype === "background_tasks_changed") {
      this.tasks = new Map(record.tasks.map((task) => [task.id, this.tasks.get(task.id) ?? task]));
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
    if (!answered || tasks.length === 0 || !tasks.every(isCommand)) this.awaited.report([]);
    else if (this.awaits) this.awaited.report(tasks, outcome.text);
    else {
      // The caller's check may need the commands, so they run on. Claude is suspended so that they can't wake it.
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
    // An interrupt that came after the answer changes nothing, unless background work made that an interim answer.
    const tooLate = this.stopping.status === "interrupted" && !this.usedBackground;
    if (!this.outbox.isInFlight)
      this.end(tooLate && this.outcome?.status === "completed" ? this.outcome : this.stopping);
  }

  /** Interrupts Claude and cancels its queue, which makes it report the messages that it never read. */
  private stop(why: Ending): void {
    if (this.stopping || this.ending) return;
    this.stopping = why;
    this.awaited.report([]);
    this.outbox.close();
    if (this.idle && !this.outbox.isInFlight) this.end(why);
    else {
      void this.connection.request("interrupt", { cancel_queued: true });
      this.afterGrace(() => this.end(why));
    }
  }

  private afterGrace(action: () => void): void {
    this.endGrace?.();
    this.endGrace = setActiveTimeout(GRACE_MS, action);
  }

  private end(ending: Ending): void {
    this.ending ??= ending;
    this.endGrace?.();
    this.outbox.close();
    this.queue.close();
  }
}
