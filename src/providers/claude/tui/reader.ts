import { join } from "node:path";
import type { PaneKey } from "../../../contract/pane-key.js";
import type { Answer, Ending } from "../../../contract/session.js";
import { parseJson } from "../../../os/json/json.js";
import type { Launch } from "../../shared/session.js";
import { type Hook, OWN_PROMPT_REFUSAL, type ReaderContext, type TurnReader } from "../../shared/tui.js";
import { type Task, textOf } from "../protocol/content.js";
import { resetOf } from "../protocol/quota.js";
import { claudeHome } from "../settings/home.js";
import { endingOfApiError, MAX_RETRIES_VARIABLE } from "../turn/api-errors.js";
import { AwaitedCommands, isCommand } from "../turn/background.js";
import { FinalAnswer, stoppedFor } from "../turn/endings.js";
import { HookApprovals } from "./approvals.js";
import { TuiNarrator } from "./narrator.js";
import { PromptQueue } from "./prompt-queue.js";
import { type Entry, entrySchema, hookSchema, refusalSchema } from "./records.js";
import { endingOfRetries, isThrottled } from "./screen.js";
import { type Status, StatusFile } from "./status.js";
import { Subagents } from "./subagents.js";

const INTERRUPTION = /^\[Request interrupted by user/;
const INTERRUPTED: Ending = { status: "interrupted" };
/** Claude records a refusal without waiting for the other hooks, so orcr's may finish just after it. */
const REFUSAL_LEAD_MS = 500;
const IDLE = ["idle", "shell"];

/**
 * Reads a turn of Claude's TUI. The Stop hook says that Claude has answered, but a user's own hook may send it back to
 * work, and the transcript lags. So a turn ends when the transcript says so. An Esc before any output shows only in
 * Claude's status file.
 */
export class ClaudeReader implements TurnReader {
  readonly watched: string;
  keepsWorking = false;
  private readonly status: StatusFile;
  private readonly approvals: HookApprovals;
  private readonly narrator: TuiNarrator;
  private readonly awaited: AwaitedCommands;
  private readonly finalAnswer = new FinalAnswer();
  private readonly promptQueue = new PromptQueue();
  private subagents: Subagents | undefined;
  private prompted = { at: 0, sessionId: "" };
  /** The ending according to the hooks, since the latest prompt. */
  private endingByHook: Ending | null = null;
  /** The ending according to the transcript. */
  private endingByRecord: Ending | null = null;
  /** Whether the transcript shows that the turn ended, though neither it nor a hook says how. */
  private unexplained = false;
  /** The background work that was open at the latest Stop. */
  private tasks: Task[] = [];
  private delegated = false;
  private awaits = true;
  /** Whether the screen has shown Claude retrying a 429 since the model last replied. */
  private wasThrottled = false;

  constructor(
    private readonly launch: Launch,
    private readonly context: ReaderContext,
  ) {
    this.watched = join(claudeHome(launch), "sessions");
    this.status = new StatusFile(this.watched);
    this.approvals = new HookApprovals(launch, context.emit);
    this.narrator = new TuiNarrator(launch, context.emit, this.approvals);
    this.awaited = new AwaitedCommands(context.emit);
  }

  get hasQueuedPrompt(): boolean {
    return !this.promptQueue.isEmpty;
  }

  /** Before any reply, Esc moves the prompt out of the session and back into the box, unless the box has a draft. */
  get keysBeforeEscape(): PaneKey[] {
    return this.narrator.hasReplies ? [] : ["space"];
  }

  onHook(hook: Hook): void {
    const payload = hookSchema.safeParse(hook.payload).data;
    if (payload?.hook_event_name === "UserPromptSubmit") {
      this.prompted = { at: hook.at, sessionId: payload.session_id };
      this.subagents ??= new Subagents(payload.transcript_path, hook.at);
      this.promptQueue.announce();
      [this.endingByHook, this.endingByRecord, this.unexplained] = [null, null, false];
      this.narrator.setBackground([]);
    } else if (payload?.hook_event_name === "PermissionRequest") {
      this.approvals.add(hook, payload.tool_name, payload.tool_input);
    } else if (payload?.hook_event_name === "Stop") {
      this.endingByHook = { status: "completed", text: payload.last_assistant_message };
      this.tasks = payload.background_tasks;
      this.narrator.setBackground(this.tasks);
      this.narrator.noteAnswered();
      if (!this.tasks.every(isCommand))
        this.context.emit({ type: "notice", message: "claude has background work open." });
    } else if (payload)
      this.endingByHook = endingOfApiError({ error: payload.error, text: payload.last_assistant_message });
    else if (hook.kind === "hold") hook.reply(null);
  }

  beginsAt(line: Buffer): boolean {
    const refusal = line.includes("promptSubmitEnding") && refusalIn(parseJson(line.toString()));
    return refusal ? Date.parse(refusal.timestamp) > this.prompted.at - REFUSAL_LEAD_MS : false;
  }

  read(record: unknown): void {
    const entry = entrySchema.safeParse(record).data;
    if (!entry) return;
    const refusal = entry.type === "system" && refusalIn(record);
    if (refusal) {
      this.promptQueue.record();
      this.endingByRecord = stoppedFor(null, refusal.content);
    }
    this.promptQueue.read(entry);
    this.narrator.readEntry(entry, { main: true });
    if (entry.type === "user" && entry.isMeta) this.finalAnswer.addNote(entry.message.content);
    else if (entry.type === "assistant" && !entry.error) {
      this.wasThrottled = false;
      this.finalAnswer.addReply(entry.message);
      this.finalAnswer.stop(entry.message.stop_reason);
    }
    this.endingByRecord = this.endingAfter(entry);
    if (entry.type === "system" && entry.subtype === "turn_duration") this.unexplained = this.endingByRecord === null;
  }

  outcome(): Ending | null {
    for (const entry of this.subagents?.read() ?? []) {
      this.delegated ||= "message" in entry;
      this.narrator.readEntry(entry, { main: false });
    }
    const status = this.status.since(this.prompted.at, this.prompted.sessionId);
    // No hook tells of background work that ends without waking Claude.
    if (status?.name === "idle" && status.settled) this.tasks = [];
    const ending = this.unlessAwaiting(this.endingInTranscript(status) ?? this.endingByStatus(status));
    // A subagent wakes for its own commands, and no hook can stop that.
    this.keepsWorking =
      this.delegated && (ending?.status === "completed" ? this.tasks.length > 0 : status?.name !== "idle");
    if (ending) this.approvals.withdrawBefore(Number.POSITIVE_INFINITY);
    else if (status?.settled && status.name !== "waiting") this.approvals.withdrawBefore(status.at);
    return ending;
  }

  answer(answer: Answer): void {
    this.approvals.answer(answer);
  }

  expectInterruption(): void {
    this.narrator.escaped = true;
  }

  stopAwaiting(): void {
    this.awaits = false;
  }

  checkScreen(screen: string): Ending | null {
    this.narrator.readScreen(screen);
    this.wasThrottled ||= isThrottled(screen);
    return endingOfRetries(screen);
  }

  /** Withholds a completed ending while background work is open, since Claude will answer again when that ends. */
  private unlessAwaiting(reported: Ending | null): Ending | null {
    const ending = reported?.status === "completed" ? this.finalAnswer.ending(reported.text) : reported;
    const isOpen = ending?.status === "completed" && this.tasks.length > 0;
    const onlyCommands = isOpen && this.tasks.every(isCommand);
    const waits = onlyCommands && this.awaits && !this.narrator.escaped;
    if (waits) this.awaited.report(this.tasks, ending.text);
    else this.awaited.report([]);
    if (!isOpen) return ending;
    if (waits || !onlyCommands) return null;
    return this.narrator.escaped ? INTERRUPTED : ending;
  }

  /** An interruption counts only once Claude is idle, since Esc leaves a subagent running. */
  private endingInTranscript(status: Status | undefined): Ending | null {
    const { endingByRecord } = this;
    if (!this.promptQueue.isEmpty) return null;
    return endingByRecord === INTERRUPTED && status && !IDLE.includes(status.name) ? null : endingByRecord;
  }

  private endingByStatus(status: Status | undefined): Ending | null {
    if (!status || !IDLE.includes(status.name)) return null;
    const { escaped, hasReplies } = this.narrator;
    if (!status.settled && !(escaped && !this.endingByHook && !hasReplies)) return null;
    return this.endingByHook ?? (this.unexplained && !escaped ? stoppedFor(null) : INTERRUPTED);
  }

  private endingAfter(entry: Entry): Ending | null {
    if (entry.type === "system" && entry.subtype === "turn_duration") return this.endingByRecord ?? this.endingByHook;
    if (entry.type === "attachment" && entry.attachment.type === "hook_stopped_continuation") {
      const { hookEvent, message } = entry.attachment;
      return stoppedFor(hookEvent === "Stop" ? "stop_hook_prevented" : "hook_stopped", message);
    }
    if (!("message" in entry)) return this.endingByRecord;
    const text = textOf(entry.message.content);
    if (entry.type === "assistant") {
      const { error, apiError: cause, apiErrorStatus: status, message } = entry;
      if (!error) return null;
      // With the user's own limit, the retries may be over between two looks at the screen.
      const atOnce = !this.wasThrottled && !this.launch.env[MAX_RETRIES_VARIABLE];
      const resetsAt = resetOf(entry.quotaLimits);
      return endingOfApiError({ error, cause, text, status, stopReason: message.stop_reason, resetsAt, atOnce });
    }
    if (entry.promptSource) return null;
    return INTERRUPTION.test(text) ? INTERRUPTED : this.endingByRecord;
  }
}

/** Leaves out orcr's own refusal of a prompt that Claude wrote to itself between turns. */
function refusalIn(record: unknown): { content: string; timestamp: string } | undefined {
  const refusal = refusalSchema.safeParse(record).data;
  return refusal?.content.includes(OWN_PROMPT_REFUSAL) ? undefined : refusal;
}
