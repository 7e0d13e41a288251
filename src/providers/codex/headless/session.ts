import { OrcrError } from "../../../contract/errors.js";
import type { Answer, Ending, Message, SessionEvent } from "../../../contract/session.js";
import { Channel } from "../../../os/channel.js";
import { failed, reportedFailure, SILENT_INTERRUPT } from "../../shared/endings.js";
import type { Launch, Session } from "../../shared/session.js";
import { exitFailure } from "../../shared/stdio-process.js";
import { AppServer, CallRefused, type Incoming } from "../protocol/app-server.js";
import { describeError, failureOfThrown, promptBlocked, stoppedByHook, stoppedEarly } from "../protocol/errors.js";
import {
  type HookRun,
  type Item,
  type Notification,
  readNotification,
  type Turn,
  type TurnError,
} from "../protocol/notifications.js";
import { withOverrides } from "../settings/flags.js";
import { forgetProfile } from "../settings/permission-profile.js";
import { inject, isOversized, openThread, startTurn, type Thread } from "../settings/thread.js";
import { projectTrust } from "../settings/trust.js";
import { Reply } from "../turn/answer.js";
import { ApiErrors } from "../turn/api-errors.js";
import { effectsOf, eventsOfEnd, eventsOfStart, toolCallOf } from "../turn/items.js";
import { Work } from "../turn/open-calls.js";
import { Holds } from "./approvals.js";
import { Outbox } from "./outbox.js";
import { RolloutWatch } from "./rollout-watch.js";
import { SubagentResults } from "./subagent-results.js";
import { Tally } from "./tally.js";
import { Turns } from "./turns.js";

/** No notification says that a script or a wait for a command has begun, so the rollout is read this often. */
const LOOK_MS = 500;

/** One attempt at a turn, over `codex app-server`. It may take several of Codex's own turns. */
export class CodexSession implements Session {
  readonly events = new Channel<SessionEvent>();
  private readonly server: AppServer;
  private readonly holds: Holds;
  private readonly errors: ApiErrors;
  private readonly tally: Tally;
  private readonly turns = new Turns();
  private readonly results = new SubagentResults();
  private readonly outbox = new Outbox((event) => this.events.push(event));
  private readonly work = new Work((event) => this.events.push(event));
  private readonly reply: Reply;
  private thread: Thread | null = null;
  private rollouts: RolloutWatch | null = null;
  private timer: NodeJS.Timeout | undefined;
  private phase: "new" | "starting" | "running" | "awaiting_subagents" | "ended" = "new";
  private prompted = false;
  /** A hook that has stopped something since the model's last response. Codex goes on after most of them. */
  private objection: HookRun | null = null;
  /** Whether the model has yet to see the newest message in the conversation. */
  private unseen = false;
  /** Whether that message is one that Codex would summarise, if it doesn't fit, rather than refuse. */
  private oversized = false;
  /** Whether Codex's newest turn was started on a message. */
  private hasMessage = false;
  private interrupting = false;

  constructor(private readonly launch: Launch) {
    const trusting = withOverrides(launch, projectTrust(launch));
    this.server = new AppServer(trusting, (incoming) => this.guard(async () => this.receive(incoming)));
    this.holds = new Holds(this.server, launch, (event) => this.events.push(event));
    this.reply = new Reply(launch);
    this.errors = new ApiErrors(launch.env.TZ);
    this.tally = new Tally(launch, (event) => this.events.push(event));
    void this.server.exited.then((exit) => {
      this.outbox.forgetOffered();
      this.end(failed(exitFailure("codex", exit)));
    });
  }

  send(message: Message): void {
    this.outbox.add(message);
    if (this.phase === "ended") this.outbox.returnAll();
    else if (this.phase === "new") this.guard(() => this.open(message));
    else if (this.phase === "awaiting_subagents") this.guard(() => this.start());
    else if (this.phase === "running") this.steer();
  }

  answer(answer: Answer): void {
    this.holds.answer(answer);
  }

  interrupt(): void {
    this.interrupting = true;
    if (this.phase === "running") {
      // A refusal means that the turn has just ended, which is reported in its own right.
      this.server.call("turn/interrupt", { threadId: this.thread?.id, turnId: this.turnId() }).catch(() => {});
    } else if (this.thread === null || this.phase === "awaiting_subagents") this.end(SILENT_INTERRUPT);
  }

  async close(): Promise<void> {
    this.outbox.forgetOffered();
    this.end(SILENT_INTERRUPT);
    if (this.thread && this.launch.bounds) await forgetProfile(this.server, this.thread.id);
    await this.server.stop();
  }

  private async open(prompt: Message): Promise<void> {
    this.phase = "starting";
    const thread = await openThread(this.server, this.launch, prompt.text);
    if (this.phase !== "starting") return;
    this.thread = thread;
    this.tally.open(thread);
    if (thread.path !== null) {
      this.rollouts = new RolloutWatch(thread.path, this.launch, this.work, (event) => this.events.push(event));
      this.timer = setInterval(() => this.guard(async () => this.rollouts?.look()), LOOK_MS);
    }
    this.events.push({ type: "session", id: thread.id, model: thread.model });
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
      await inject(server, thread, "user", message.text);
      this.onUserMessage(message.id);
    }
    await startTurn(server, thread, launch, this.oversized ? null : message);
  }

  private steer(): void {
    for (let message = this.outbox.offer(); message; message = this.outbox.offer()) {
      const { id, text } = message;
      const turn = { threadId: this.thread?.id, expectedTurnId: this.turnId() };
      this.server
        .call("turn/steer", { ...turn, clientUserMessageId: id, input: [{ type: "text", text }] })
        .catch(() => this.outbox.settle(id, "undelivered"));
    }
  }

  private receive(incoming: Incoming): void {
    if (this.phase === "ended") return;
    if (incoming.id !== undefined) {
      this.holds.add(incoming.id, incoming.method, incoming.params);
      return;
    }
    if (incoming.method.startsWith("item/")) this.events.push({ type: "alive" });
    // One comes for each token, and orcr needs nothing in it.
    if (/delta$/i.test(incoming.method)) return;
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
        this.onItemCompleted(notification.item, own);
        break;
      case "thread/tokenUsage/updated": {
        const { threadId, turnId, tokenUsage } = notification;
        const counted = this.tally.count(threadId, tokenUsage, this.turns.runningIn(threadId) === turnId);
        if (counted && own) this.onModelResponse();
        break;
      }
      case "hook/started":
        this.work.begin(notification.run.id, own ? null : notification.threadId);
        break;
      case "hook/completed":
        this.work.finish(notification.run.id);
        if (own && ["stopped", "blocked"].includes(notification.run.status)) this.objection = notification.run;
        break;
      case "model/rerouted":
        if (own) this.events.push({ type: "model", model: notification.toModel });
        break;
      case "error":
        if (own && notification.willRetry) this.onRetry(notification.error);
        break;
      case "warning":
        this.events.push({ type: "notice", message: notification.message });
        break;
      case "account/rateLimits/updated":
        this.errors.rateLimits = notification.rateLimits;
        break;
      case "serverRequest/resolved":
        this.holds.withdraw(notification.requestId);
    }
  }

  private onTurnStarted(): void {
    this.phase = "running";
    this.reply.pause();
    this.results.noteTurn({ hasMessage: this.hasMessage });
    this.events.push({ type: "activity", activity: "thinking" });
    if (this.interrupting) this.interrupt();
    else this.steer();
  }

  private onSubagentEnded(): void {
    this.results.arrive();
    // Codex doesn't wake a parent whose subagents outlast its turn, so their work would be missing from the answer.
    if (this.phase === "awaiting_subagents" && !this.turns.anyRunning()) this.guard(() => this.start());
  }

  private onItemStarted(item: Item, own: boolean): void {
    this.holds.noteItem(item);
    if (item.type === "subAgentActivity") this.turns.noteSubagent(item);
    if (!own) return;
    if (toolCallOf(item)) {
      this.tally.noteToolCall();
      this.reply.pause();
    }
    for (const event of eventsOfStart(item)) this.events.push(event);
    if (item.type === "contextCompaction" && this.oversized) {
      throw new OrcrError("unsupported", `The prompt doesn't fit the context window of ${this.thread?.model}.`, {
        hint: "Put the text in a file, and ask the agent to read the parts that it needs.",
      });
    }
  }

  private onItemCompleted(item: Item, own: boolean): void {
    for (const event of [...(own ? eventsOfEnd(item) : []), ...effectsOf(item, this.launch)]) this.events.push(event);
    if (own && item.type === "userMessage" && item.clientId) this.onUserMessage(item.clientId);
    // This follows the end of the subagent's turn, and a request may have come between the two.
    if (own && item.type === "subAgentActivity" && item.kind === "completed") this.results.arrive();
    if (own && item.type === "agentMessage") {
      this.unseen = false;
      this.reply.add(item);
    }
  }

  private onUserMessage(id: string): void {
    if (!this.outbox.settle(id, "delivered")) return;
    this.prompted = true;
    this.reply.noteUserMessage();
    this.unseen = true;
  }

  private onModelResponse(): void {
    this.unseen = false;
    this.oversized = false;
    this.objection = null;
    this.results.noteResponse();
    this.errors.recover();
    this.reply.pause();
    this.rollouts?.look();
  }

  private onRetry(error: TurnError): void {
    this.events.push({ type: "notice", message: describeError(error) });
    const hopeless = this.errors.endingOfRetry(error);
    if (hopeless) this.end(hopeless);
  }

  private onTurnCompleted({ status, error }: Turn): void {
    const hooked = this.objection && stoppedByHook(this.objection);
    this.rollouts?.look();
    if (status === "interrupted" && this.interrupting) this.end({ status });
    else if (error) this.end(this.errors.endingOf(error));
    else if (status !== "completed") this.end(hooked ?? stoppedEarly(status));
    else if (!this.prompted) this.end(hooked ?? promptBlocked());
    else if (!this.unseen && !this.turns.anyRunning() && this.results.areSeen) this.end(this.reply.ending(this.work));
    else if (this.interrupting) this.end(SILENT_INTERRUPT);
    else if (!this.unseen && this.turns.anyRunning()) this.phase = "awaiting_subagents";
    else {
      // A message or a subagent's result that landed as the turn ended has had no reply.
      this.unseen = false;
      this.guard(() => this.start());
    }
  }

  private end(ending: Ending): void {
    if (this.phase === "ended") return;
    this.phase = "ended";
    this.outbox.returnAll();
    clearInterval(this.timer);
    this.guard(async () => this.rollouts?.look());
    this.tally.close();
    this.events.push({ type: "ended", ending });
    this.events.close();
  }

  private turnId(): string | null {
    return this.thread && this.turns.runningIn(this.thread.id);
  }

  /** Runs `work` at once, and ends the turn if it throws. */
  private guard(work: () => Promise<void>): void {
    work().catch((thrown: unknown) => {
      const cause = failureOfThrown(thrown);
      this.end(thrown instanceof CallRefused ? reportedFailure(cause) : failed(cause));
    });
  }
}
