import { OrcrError } from "../../../contract/errors.js";
import type { Answer, Ending, Message, SessionEvent } from "../../../contract/session.js";
import { AsyncQueue } from "../../../os/streams/async-queue.js";
import { exitFailure, failed, reportedFailure, SILENT_INTERRUPT } from "../../shared/endings.js";
import type { Launch, Session } from "../../shared/session.js";
import { AppServer, CallRefused, failureOfThrown, type Incoming } from "../protocol/app-server.js";
import {
  type HookRun,
  type Item,
  type Notification,
  readNotification,
  type Turn,
  type TurnError,
} from "../protocol/notifications.js";
import { withOverrides } from "../settings/overrides.js";
import { forgetProfile } from "../settings/permission-profile.js";
import { inject, inputOf, isOversized, openThread, startTurn, type Thread } from "../settings/thread.js";
import { projectTrust } from "../settings/trust.js";
import { ApiErrors, describeError } from "../turn/api-errors.js";
import { FinalAnswer, promptBlocked, stoppedByHook, stoppedEarly } from "../turn/endings.js";
import { Approvals } from "./approvals.js";
import { toolCallOf } from "./items.js";
import { Meter } from "./meter.js";
import { Narrator } from "./narrator.js";
import { Outbox } from "./outbox.js";
import { RunningTurns, SubagentResults } from "./subagents.js";

/** No notification says that a script or a wait for a command has begun, so the rollout is read this often. */
const POLL_MS = 500;

/** One attempt at a turn, over `codex app-server`. It may take several of Codex's own turns. */
export class CodexSession implements Session {
  readonly events = new AsyncQueue<SessionEvent>();
  private readonly emit = (event: SessionEvent): void => this.events.push(event);
  private readonly server: AppServer;
  private readonly approvals: Approvals;
  private readonly errors: ApiErrors;
  private readonly narrator: Narrator;
  private readonly meter = new Meter(this.emit);
  private readonly turns = new RunningTurns();
  private readonly results = new SubagentResults();
  private readonly outbox = new Outbox(this.emit);
  private readonly finalAnswer: FinalAnswer;
  private thread: Thread | null = null;
  private timer: NodeJS.Timeout | undefined;
  private phase: "starting" | "running" | "awaiting_subagents" | "ended" = "starting";
  /** Gives the first prompt's text to `openThread`, which needs its size. Later calls do nothing. */
  private takePrompt: (text: string) => void = () => {};
  private prompted = false;
  /** A hook that has stopped something since the model's last response. Codex goes on after most of them. */
  private stoppingHook: HookRun | null = null;
  /** Whether the model has yet to see the newest message in the conversation. */
  private unseen = false;
  /** Whether that message is one that Codex would summarise, if it doesn't fit, rather than refuse. */
  private oversized = false;
  /** Whether Codex's newest turn was started on a message. */
  private hasMessage = false;
  private interrupting = false;

  constructor(private readonly launch: Launch) {
    const trusting = withOverrides(launch, projectTrust(launch));
    this.server = new AppServer(trusting, (incoming) => this.endOnError(async () => this.receive(incoming)));
    this.approvals = new Approvals(launch, this.emit);
    this.finalAnswer = new FinalAnswer(launch);
    this.errors = new ApiErrors(launch.env.TZ, this.emit);
    this.narrator = new Narrator(launch, this.emit);
    void this.server.exited.then((exit) => {
      this.outbox.forgetOffered();
      this.end(failed(exitFailure("codex", exit)));
    });
    this.endOnError(() => this.open());
  }

  send(message: Message): void {
    this.outbox.add(message);
    if (this.phase === "ended") this.outbox.returnAll();
    else if (this.phase === "starting") this.takePrompt(message.text);
    else if (this.phase === "awaiting_subagents") this.endOnError(() => this.start());
    else if (this.phase === "running") this.steer();
  }

  answer(answer: Answer): void {
    this.approvals.answer(answer);
  }

  interrupt(): void {
    this.interrupting = true;
    if (this.phase === "running") {
      // A refusal means that the turn has just ended, and `turn/completed` reports that.
      this.server.call("turn/interrupt", { threadId: this.thread?.id, turnId: this.turnId() }).catch(() => {});
    } else if (this.thread === null || this.phase === "awaiting_subagents") this.end(SILENT_INTERRUPT);
  }

  async close(): Promise<void> {
    this.outbox.forgetOffered();
    this.end(SILENT_INTERRUPT);
    if (this.thread && this.launch.bounds) await forgetProfile(this.server, this.thread.id);
    await this.server.stop();
  }

  private async open(): Promise<void> {
    const prompt = new Promise<string>((resolve) => {
      this.takePrompt = resolve;
    });
    const thread = await openThread(this.server, this.launch, prompt);
    if (this.phase !== "starting") return;
    this.thread = thread;
    this.meter.open(thread, this.launch.memo);
    if (thread.path !== null) {
      this.narrator.follow(thread.path);
      this.timer = setInterval(() => this.endOnError(async () => this.narrator.readRollouts()), POLL_MS);
    }
    this.emit({ type: "session", id: thread.id, model: thread.model });
    await this.start();
  }

  /** Starts one of Codex's turns, on the first waiting message if there is one. */
  private async start(): Promise<void> {
    const { server, thread, launch } = this;
    if (thread === null) return;
    this.phase = "starting";
    const message = this.outbox.offer();
    this.hasMessage = message !== null;
    this.oversized = message !== null && isOversized(message.text);
    if (message && this.oversized) {
      await inject(server, thread, "user", message);
      this.onUserMessage(message.id);
    }
    await startTurn(server, thread, launch, this.oversized ? null : message);
  }

  private steer(): void {
    for (let message = this.outbox.offer(); message; message = this.outbox.offer()) {
      const { id } = message;
      const turn = { threadId: this.thread?.id, expectedTurnId: this.turnId() };
      this.server
        .call("turn/steer", { ...turn, clientUserMessageId: id, input: inputOf(message) })
        .catch(() => this.outbox.settle(id, "undelivered"));
    }
  }

  private receive(incoming: Incoming): void {
    if (this.phase === "ended") return;
    if (incoming.id !== undefined) {
      this.approvals.add(this.server, incoming.id, incoming);
      return;
    }
    if (incoming.method.startsWith("item/")) this.emit({ type: "alive" });
    // One comes for each token, and orcr needs only those of a message.
    if (/delta$/i.test(incoming.method) && incoming.method !== "item/agentMessage/delta") return;
    const notification = readNotification(incoming);
    if (notification) this.onNotification(notification);
  }

  private onNotification(notification: Notification): void {
    const own = "threadId" in notification && notification.threadId === this.thread?.id;
    switch (notification.method) {
      case "turn/started":
        this.turns.set(notification.threadId, notification.turn.id);
        if (own) this.onTurnStarted();
        break;
      case "turn/completed":
        this.turns.set(notification.threadId, null);
        if (own) this.onTurnCompleted(notification.turn);
        else this.onSubagentEnded();
        break;
      case "item/started":
        this.onItemStarted(notification.item, own);
        break;
      case "item/completed":
        if (own) this.onItemCompleted(notification.item);
        break;
      case "thread/tokenUsage/updated": {
        const { threadId, turnId, tokenUsage } = notification;
        const counted = this.meter.count(threadId, tokenUsage, this.turns.runningIn(threadId) === turnId);
        if (counted && own) this.onModelResponse();
        break;
      }
      case "model/rerouted":
        this.meter.noteModel(notification.threadId, notification.toModel);
        break;
      case "hook/completed":
        if (own && ["stopped", "blocked"].includes(notification.run.status)) this.stoppingHook = notification.run;
        break;
      case "error":
        if (own && notification.willRetry) this.onRetry(notification.error);
        break;
      case "account/rateLimits/updated":
        this.errors.noteRateLimits(notification.rateLimits);
        break;
      case "serverRequest/resolved":
        this.approvals.withdraw(notification.requestId);
    }
    // Last, so that a `request` event precedes its `tool_call`.
    this.narrator.read(notification, own);
  }

  private onTurnStarted(): void {
    this.phase = "running";
    this.finalAnswer.pause();
    this.results.noteTurn({ hasMessage: this.hasMessage });
    this.emit({ type: "activity", activity: "thinking" });
    if (this.interrupting) this.interrupt();
    else this.steer();
  }

  private onSubagentEnded(): void {
    this.results.arrive();
    // Codex doesn't wake a parent whose subagents outlast its turn, so their work would be missing from the answer.
    if (this.phase === "awaiting_subagents" && !this.turns.anyRunning()) this.endOnError(() => this.start());
  }

  private onItemStarted(item: Item, own: boolean): void {
    this.approvals.noteItem(item);
    if (item.type === "subAgentActivity") this.turns.noteSubagent(item);
    if (!own) return;
    if (toolCallOf(item)) {
      this.meter.noteToolCall();
      this.finalAnswer.pause();
    }
    if (item.type === "contextCompaction" && this.oversized) {
      throw new OrcrError("unsupported", `The prompt doesn't fit the context window of ${this.thread?.model}.`, {
        hint: "Put the text in a file, and ask the agent to read the parts that it needs.",
      });
    }
  }

  private onItemCompleted(item: Item): void {
    if (item.type === "userMessage" && item.clientId) this.onUserMessage(item.clientId);
    // This follows the end of the subagent's turn, and a request may have come between the two.
    if (item.type === "subAgentActivity" && item.kind === "completed") this.results.arrive();
    if (item.type === "agentMessage") {
      this.unseen = false;
      this.finalAnswer.add(item);
    }
  }

  private onUserMessage(id: string): void {
    if (!this.outbox.settle(id, "delivered")) return;
    this.prompted = true;
    this.finalAnswer.noteUserMessage();
    this.unseen = true;
  }

  private onModelResponse(): void {
    this.unseen = false;
    this.oversized = false;
    this.stoppingHook = null;
    this.results.noteResponse();
    this.errors.recover();
    this.finalAnswer.pause();
    this.narrator.readRollouts();
  }

  private onRetry(error: TurnError): void {
    this.emit({ type: "notice", message: describeError(error) });
    const ending = this.errors.endingOfRetry(error);
    if (ending) this.end(ending);
  }

  private onTurnCompleted({ status, error }: Turn): void {
    const hooked = this.stoppingHook && stoppedByHook(this.stoppingHook);
    this.narrator.readRollouts();
    if (status === "interrupted" && this.interrupting) this.end({ status });
    else if (error) this.end(this.errors.endingOf(error));
    else if (status !== "completed") this.end(hooked ?? stoppedEarly(status));
    else if (!this.prompted) this.end(hooked ?? promptBlocked());
    else if (!this.unseen && !this.turns.anyRunning() && this.results.areSeen)
      this.end(this.finalAnswer.ending(this.narrator.calls));
    else if (this.interrupting) this.end(SILENT_INTERRUPT);
    else if (!this.unseen && this.turns.anyRunning()) this.phase = "awaiting_subagents";
    else {
      // A message or a subagent's result that landed as the turn ended has had no reply.
      this.unseen = false;
      this.endOnError(() => this.start());
    }
  }

  private end(ending: Ending): void {
    if (this.phase === "ended") return;
    this.phase = "ended";
    this.outbox.returnAll();
    clearInterval(this.timer);
    this.endOnError(async () => this.narrator.readRollouts());
    if (this.thread) this.meter.close(this.thread.id);
    this.emit({ type: "ended", ending });
    this.events.close();
  }

  private turnId(): string | null {
    return this.thread && this.turns.runningIn(this.thread.id);
  }

  /** Runs `work` at once, and ends the turn if it throws. */
  private endOnError(work: () => Promise<void>): void {
    work().catch((thrown: unknown) => {
      const cause = failureOfThrown(thrown);
      this.end(thrown instanceof CallRefused ? reportedFailure(cause) : failed(cause));
    });
  }
}
