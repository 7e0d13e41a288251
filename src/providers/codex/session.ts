import { OrcrError } from "../../contract/errors.js";
import { Channel } from "../../os/channel.js";
import type { Answer, Ending, Launch, Message, Session, SessionEvent } from "../session.js";
import { exitFailure } from "../stdio-process.js";
import { AppServer, CallRefused, type Incoming } from "./app-server.js";
import { describeError, endingOfError, failureOfThrown, isLoginError } from "./errors.js";
import { Holds } from "./holds.js";
import { Meter } from "./meter.js";
import {
  type Item,
  type Notification,
  type RateLimits,
  readNotification,
  type Turn,
  type TurnError,
} from "./notifications.js";
import { Refusals } from "./refusals.js";
import { Reply } from "./reply.js";
import { sandboxOf } from "./settings.js";
import { inject, isOversized, openThread, startTurn, type Thread } from "./thread.js";
import { effectsOf, resultOf, toolCallOf } from "./tool-calls.js";

/** Codex would retry a rejected key for 7 seconds. This many rejections leave it time to refresh a token. */
const MAX_LOGIN_REJECTIONS = 3;

/** One attempt at a turn, over `codex app-server`. It may take several of Codex's own turns. */
export class CodexSession implements Session {
  readonly events = new Channel<SessionEvent>();
  private readonly server: AppServer;
  private readonly holds: Holds;
  private readonly meter = new Meter();
  private refusals: Refusals | null = null;
  private thread: Thread | null = null;
  /** The running turn of each thread that has had one, subagents' too: its id, or null when it is over. */
  private readonly turns = new Map<string, string | null>();
  private phase: "new" | "starting" | "running" | "awaiting_subagents" | "ended" = "new";
  /** Messages that wait for a turn to join. */
  private readonly waiting: Message[] = [];
  /** Messages that Codex was given and has yet to put in the conversation. */
  private readonly offered = new Set<string>();
  private reply: Reply | null = null;
  /** Whether the model has yet to see the newest message in the conversation. */
  private unseen = false;
  private oversized = false;
  private interrupting = false;
  private loginRejections = 0;
  private rateLimits: RateLimits | null = null;

  constructor(private readonly launch: Launch) {
    this.server = new AppServer(launch, (incoming) => this.guard(async () => this.receive(incoming)));
    this.holds = new Holds(this.server, (event) => this.events.push(event));
    void this.server.exited.then((exit) => {
      // Whether these got through is unknown.
      this.offered.clear();
      this.end({ status: "failed", failure: exitFailure("codex", exit), reported: false });
    });
  }

  send(message: Message): void {
    if (this.phase === "ended") {
      this.events.push({ type: "undelivered", messageId: message.id });
      return;
    }
    this.waiting.push(message);
    if (this.phase === "new") this.guard(() => this.open(message));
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
    } else if (this.thread === null || this.phase === "awaiting_subagents") this.end({ status: "interrupted" });
  }

  close(): Promise<void> {
    this.offered.clear();
    this.end({ status: "interrupted" });
    return this.server.stop();
  }

  private async open(prompt: Message): Promise<void> {
    this.phase = "starting";
    const thread = await openThread(this.server, this.launch, prompt.text);
    if (this.phase !== "starting") return;
    this.thread = thread;
    // A resume replays the thread's total. A fork doesn't, so its source's memo has it.
    const { memo, session } = this.launch;
    if (session.mode === "fork" && typeof memo === "number") this.meter.inherit(thread.id, memo);
    if (thread.path !== null && sandboxOf(this.launch) === "read-only") {
      this.refusals = new Refusals(thread.path, (use) => this.events.push({ type: "denied", ...use }));
    }
    this.events.push({ type: "session", id: thread.id, model: thread.model });
    await this.start();
  }

  /** Starts one of Codex's turns, on the first waiting message if there is one. */
  private async start(): Promise<void> {
    const { server, thread, launch } = this;
    if (thread === null) return;
    this.phase = "starting";
    const message = this.waiting.shift() ?? null;
    if (message) this.offered.add(message.id);
    this.oversized = message !== null && isOversized(message.text);
    if (message && this.oversized) {
      await inject(server, thread, "user", message.text);
      this.onUserMessage(message.id);
    }
    await startTurn(server, thread, launch, this.oversized ? null : message);
  }

  private steer(): void {
    for (const { id, text } of this.waiting.splice(0)) {
      this.offered.add(id);
      const params = { threadId: this.thread?.id, expectedTurnId: this.turnId(), clientUserMessageId: id };
      this.server.call("turn/steer", { ...params, input: [{ type: "text", text }] }).catch(() => {
        if (this.offered.delete(id)) this.events.push({ type: "undelivered", messageId: id });
      });
    }
  }

  private receive(incoming: Incoming): void {
    if (this.phase === "ended") return;
    if (incoming.id !== undefined) {
      this.holds.add(incoming.id, incoming.method, incoming.params);
      return;
    }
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
        else if (this.phase === "awaiting_subagents") this.complete();
        break;
      case "item/started":
        this.onItemStarted(notification.item, own);
        break;
      case "item/completed":
        this.onItemCompleted(notification.item, own);
        break;
      case "thread/tokenUsage/updated": {
        const { threadId, turnId, tokenUsage } = notification;
        if (this.turns.get(threadId) !== turnId) this.meter.inherit(threadId, tokenUsage.total.inputTokens);
        const usage = this.meter.count(threadId, tokenUsage);
        if (usage) this.events.push(usage);
        if (usage && own) this.onModelResponse();
        break;
      }
      case "error":
        if (own && notification.willRetry) this.onRetry(notification.error);
        break;
      case "warning":
        this.events.push({ type: "notice", message: notification.message });
        break;
      case "account/rateLimits/updated":
        this.rateLimits = notification.rateLimits;
        break;
      case "serverRequest/resolved":
        this.holds.withdraw(notification.requestId);
    }
  }

  private onTurnStarted(): void {
    this.phase = "running";
    this.events.push({ type: "activity", activity: "thinking" });
    if (this.interrupting) this.interrupt();
    else this.steer();
  }

  private onItemStarted(item: Item, own: boolean): void {
    const call = toolCallOf(item);
    if (call) this.holds.calls.set(call.id, call);
    // A subagent's first turn may be announced only after its parent's has ended.
    if (item.type === "subAgentActivity" && item.kind === "started" && !this.turns.has(item.agentThreadId)) {
      this.turns.set(item.agentThreadId, item.agentThreadId);
    }
    if (!own) return;
    if (call) this.events.push({ type: "tool_call", id: call.id, name: call.tool, input: call.input });
    if (item.type === "reasoning") this.events.push({ type: "activity", activity: "thinking" });
    if (item.type === "agentMessage") this.events.push({ type: "activity", activity: "writing" });
    if (item.type === "contextCompaction" && this.oversized) {
      throw new OrcrError("unsupported", `The prompt doesn't fit the context window of ${this.thread?.model}.`, {
        hint: "Put the text in a file, and ask the agent to read the parts that it needs.",
      });
    }
  }

  private onItemCompleted(item: Item, own: boolean): void {
    const call = toolCallOf(item);
    if (call) {
      this.holds.calls.delete(call.id);
      if (own) this.events.push(resultOf(item, call));
      for (const effect of effectsOf(item, call)) this.events.push(effect);
    }
    if (own && item.type === "userMessage") this.onUserMessage(item.clientId);
    if (own && item.type === "agentMessage") {
      this.unseen = false;
      this.reply?.add(item);
      this.events.push({ type: "message", text: item.text });
    }
  }

  private onUserMessage(id: string | null | undefined): void {
    if (!id || !this.offered.delete(id)) return;
    this.reply = new Reply();
    this.unseen = true;
    this.events.push({ type: "delivered", messageId: id });
  }

  private onModelResponse(): void {
    this.unseen = false;
    this.oversized = false;
    this.loginRejections = 0;
    this.guard(async () => this.refusals?.look());
  }

  private onRetry(error: TurnError): void {
    this.events.push({ type: "notice", message: describeError(error) });
    if (isLoginError(error) && ++this.loginRejections >= MAX_LOGIN_REJECTIONS) {
      this.fail({ ...error, message: error.additionalDetails ?? error.message, additionalDetails: null });
    }
  }

  private onTurnCompleted({ status, error }: Turn): void {
    if (status === "interrupted") this.end({ status });
    else if (status !== "completed" || error) this.fail(error ?? { message: `its turn is ${status}` });
    else if (!this.unseen) this.complete();
    else if (this.interrupting) this.end({ status: "interrupted" });
    else {
      // A message that lands as the turn ends is put in the conversation with no reply.
      this.unseen = false;
      this.guard(() => this.start());
    }
  }

  private complete(): void {
    const subagentsWork = [...this.turns.values()].some((turnId) => turnId !== null);
    if (this.reply === null)
      this.fail({ message: "its turn ended before it took the prompt; a hook may have blocked it" });
    else if (!subagentsWork) this.end(this.reply.ending());
    else if (this.interrupting) this.end({ status: "interrupted" });
    else this.phase = "awaiting_subagents";
  }

  private fail(error: TurnError): void {
    this.end(endingOfError(error, this.rateLimits, this.launch.env.TZ));
  }

  private end(ending: Ending): void {
    if (this.phase === "ended") return;
    this.phase = "ended";
    for (const messageId of [...this.offered, ...this.waiting.map((message) => message.id)]) {
      this.events.push({ type: "undelivered", messageId });
    }
    this.offered.clear();
    const total = this.thread ? this.meter.totalOf(this.thread.id) : undefined;
    if (total !== undefined) this.events.push({ type: "memo", memo: total });
    const finish = (): void => {
      this.events.push({ type: "ended", ending });
      this.events.close();
    };
    if (this.refusals) this.refusals.look().then(finish, finish);
    else finish();
  }

  private turnId(): string | null | undefined {
    return this.thread && this.turns.get(this.thread.id);
  }

  /** Runs `work` at once, and ends the turn if it throws. */
  private guard(work: () => Promise<void>): void {
    work().catch((thrown: unknown) => {
      this.end({ status: "failed", failure: failureOfThrown(thrown), reported: thrown instanceof CallRefused });
    });
  }
}
