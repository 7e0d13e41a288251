import { z } from "zod/v3";
import { errorOf } from "../../../contract/errors.js";
import { type Answer, blockedOn, type Ending } from "../../../contract/session.js";
import { stoppedAt } from "../../shared/endings.js";
import type { Launch } from "../../shared/session.js";
import type { Hook, ReaderContext, TurnReader } from "../../shared/tui.js";
import { failureOfThrown } from "../protocol/app-server.js";
import {
  readRolloutEntry,
  readTurnRecord,
  sessionsDirOf,
  type TurnItem,
  type TurnRecord,
} from "../protocol/rollout.js";
import { ApiErrors } from "../turn/api-errors.js";
import { FinalAnswer, promptBlocked, stoppedEarly } from "../turn/endings.js";
import { OpenCalls } from "../turn/open-calls.js";
import { Subagents } from "../turn/subagents.js";
import { Approvals } from "./approvals.js";
import { Narrator } from "./narrator.js";
import { Reroutes } from "./reroutes.js";
import { isRunningHook, keyRejectionOn, progressOn } from "./screen.js";

// Unlike the app server, the TUI can't start a turn without a message.
const AFTER_SUBAGENTS = "Your subagents have finished. Go on, with their results.";
const AFTER_LATE_MESSAGE = "Reply to the message before this one.";

const promptSchema = z.object({ turn_id: z.string(), transcript_path: z.string() });

/** Reads one of orcr's turns, which may take several of Codex's own, from the rollout. */
export class CodexReader implements TurnReader {
  private readonly turnIds = new Set<string>();
  private readonly errors: ApiErrors;
  private readonly narrator: Narrator;
  private readonly approvals: Approvals;
  private readonly subagents: Subagents;
  private readonly calls: OpenCalls;
  private readonly finalAnswer: FinalAnswer;
  private readonly reroutes: Reroutes;
  private reroutedTo: string | null = null;
  private sessionsDir = "";
  private progress: string | null = null;
  /** How Codex's newest turn has ended. */
  private ending: Ending | null = null;
  private newest = "";
  private prompted = false;
  /** What to remind the model of, while it has yet to see the newest message in the conversation. */
  private unseen: string | null = null;
  /** The agent's subagents whose end its own rollout has yet to record. */
  private readonly outstanding = new Set<string>();
  /** What the agent must be told before its ending can count. */
  private reminder: string | null = null;

  constructor(
    launch: Launch,
    private readonly context: ReaderContext,
  ) {
    this.errors = new ApiErrors(launch.env.TZ, context.emit);
    this.narrator = new Narrator(launch, context.emit, (use) => this.approvals.noteDeclined(use));
    this.calls = new OpenCalls(launch, context.emit);
    this.finalAnswer = new FinalAnswer(launch);
    this.reroutes = new Reroutes(context.folder);
    this.approvals = new Approvals(launch, context.emit);
    this.subagents = new Subagents(this.turnIds, {
      onRecord: (record) => this.onAnyThread(record),
      onEntry: (entry, id) => this.calls.read(entry, id),
      onLine: () => context.emit({ type: "alive" }),
    });
  }

  get watched(): string | undefined {
    return this.subagents.awaited;
  }

  /** A turn that fails leaves its subagents at work. */
  get keepsWorking(): boolean {
    return this.subagents.anyRunning;
  }

  onHook(hook: Hook): void {
    try {
      if (hook.kind === "prompt") this.onPrompt(promptSchema.parse(hook.payload));
      else this.approvals.add(hook, this.context);
    } catch (thrown) {
      throw errorOf(failureOfThrown(thrown));
    }
  }

  read(line: unknown): void {
    const entry = readRolloutEntry(line);
    this.context.emit({ type: "alive" });
    if (entry) {
      this.narrator.report(entry);
      this.calls.read(entry, null);
      if (entry.type === "call" || entry.type === "usage") this.finalAnswer.pause();
    }
    const record = readTurnRecord(line);
    if (record === null) return;
    if (record.type === "token_usage_record") this.readReroutes();
    this.onAnyThread(record, this.reroutedTo);
    this.subagents.notice(record);
    if (record.type === "task_started") this.begin(record.turn_id);
    else if (record.type === "item_completed") this.onItem(record.item);
    else if (record.type === "token_count") this.errors.noteRateLimits(record.rate_limits);
    else if (record.type === "agent_message") this.unseen ??= AFTER_SUBAGENTS;
    else if (record.type === "token_usage_record") {
      this.unseen = null;
      this.context.emit({ type: "memo", memo: record.thread_token_usage.input_tokens });
    } else if (record.turn_id === this.newest) this.onEnd(record);
  }

  outcome(): Ending | null {
    const { ending, reminder } = this;
    this.subagents.catchUp(this.sessionsDir);
    if (ending === null || (this.subagents.anyRunning && ending.status !== "failed")) return null;
    if (reminder === null) return ending;
    this.ending = null;
    this.reminder = null;
    this.context.say(reminder);
    return null;
  }

  answer(answer: Answer): void {
    this.approvals.answer(answer);
  }

  /** The rollout says nothing of retries, of hooks, or of a reply until it is whole. */
  checkScreen(screen: string): Ending | null {
    const progress = progressOn(screen);
    if (progress !== (this.progress ?? progress) || isRunningHook(screen)) this.context.emit({ type: "alive" });
    this.progress = progress;
    const rejection = keyRejectionOn(screen);
    return rejection === null ? null : stoppedAt(blockedOn("login", rejection));
  }

  private onPrompt({ turn_id, transcript_path }: z.infer<typeof promptSchema>): void {
    this.sessionsDir = sessionsDirOf(transcript_path);
    this.narrator.rollout = transcript_path;
    this.begin(turn_id);
  }

  /** A hook can arrive before the records of earlier turns are read, so only a new id begins a turn. */
  private begin(turnId: string): void {
    if (this.turnIds.has(turnId)) return;
    this.turnIds.add(turnId);
    this.newest = turnId;
    this.ending = null;
    this.reminder = null;
    this.context.emit({ type: "activity", activity: "thinking" });
  }

  private readReroutes(): void {
    for (const model of this.reroutes.read(this.turnIds)) {
      this.reroutedTo = model;
      this.context.emit({ type: "model", model });
    }
  }

  private onAnyThread(record: TurnRecord, reroutedTo: string | null = null): void {
    this.narrator.count(record, reroutedTo);
    if (record.type === "turn_aborted") this.approvals.withdraw(record.turn_id);
  }

  private onItem(item: TurnItem): void {
    if (item.type === "UserMessage") {
      this.prompted = true;
      this.finalAnswer.noteUserMessage();
      this.unseen = AFTER_LATE_MESSAGE;
    } else if (item.type === "AgentMessage") {
      const text = item.content.map((part) => part.text).join("");
      this.unseen = null;
      this.finalAnswer.add({ ...item, text });
      this.context.emit({ type: "message", text });
    } else if (item.type === "SubAgentActivity") {
      if (item.kind === "started") this.outstanding.add(item.agent_thread_id);
      else if (item.kind === "completed") this.outstanding.delete(item.agent_thread_id);
    }
  }

  private onEnd(record: Extract<TurnRecord, { type: "task_complete" | "turn_aborted" }>): void {
    this.readReroutes();
    if (record.type === "turn_aborted") {
      this.ending = record.reason === "interrupted" ? { status: "interrupted" } : stoppedEarly(record.reason);
    } else if (record.error) this.ending = this.errors.endingOf(record.error);
    else if (!this.prompted) this.ending = promptBlocked();
    else {
      this.ending = this.finalAnswer.ending(this.calls);
      this.subagents.catchUp(this.sessionsDir);
      if (this.context.byPerson) return;
      // Codex doesn't wake a parent whose subagents outlast its turn, so their work would be missing from the answer.
      this.reminder = this.subagents.anyRunning || this.outstanding.size > 0 ? AFTER_SUBAGENTS : this.unseen;
      this.outstanding.clear();
    }
  }
}
