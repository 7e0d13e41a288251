import { join } from "node:path";
import type { Answer, Ending } from "../../../contract/session.js";
import { parseJson } from "../../../os/json.js";
import type { Launch } from "../../shared/session.js";
import { type Hook, OWN_PROMPT_REFUSAL, type ReaderContext, type TurnReader } from "../../shared/tui.js";
import { textOf } from "../protocol/content.js";
import { claudeHome } from "../settings/home.js";
import { Speech } from "../turn/answer.js";
import { Awaited, isCommand, type Task } from "../turn/background.js";
import { endingOfApiError, stoppedFor } from "../turn/endings.js";
import { Narrator } from "../turn/narrator.js";
import { Holds } from "./approvals.js";
import { Backlog } from "./backlog.js";
import { Teller } from "./narrator.js";
import { type Entry, entrySchema, hookSchema, refusalSchema } from "./records.js";
import { endingOfRetries } from "./screen.js";
import { type Status, StatusFile } from "./status.js";
import { Subagents } from "./subagents.js";

const INTERRUPTION = /^\[Request interrupted by user/;
const INTERRUPTED: Ending = { status: "interrupted" };
/** Claude records a refusal without waiting for the other hooks, so orcr's may finish just after it. */
const REFUSAL_LEAD_MS = 500;
const AT_REST = ["idle", "shell"];

/**
 * The Stop hook says that Claude has answered, but a user's own hook may yet send it back to work, and the transcript
 * is behind. So a turn ends when the transcript says so. Esc before any output shows nowhere but in Claude's status.
 */
export class ClaudeReader implements TurnReader {
  readonly watched: string;
  keepsWorking = false;
  private readonly status: StatusFile;
  private readonly narrator: Narrator;
  private readonly holds: Holds;
  private readonly teller: Teller;
  private readonly awaited: Awaited;
  private readonly speech = new Speech();
  private readonly backlog = new Backlog();
  private subagents: Subagents | undefined;
  private prompted = { at: 0, sessionId: "" };
  /** What the hooks have said of the end, since the latest prompt. */
  private heard: Ending | null = null;
  /** What the transcript has said of it. */
  private recorded: Ending | null = null;
  /** Whether the transcript has an end, for which neither gives a reason. */
  private unexplained = false;
  /** The background work that was open at the latest Stop. */
  private tasks: Task[] = [];
  private delegated = false;
  private awaits = true;

  constructor(
    launch: Launch,
    private readonly context: ReaderContext,
  ) {
    this.watched = join(claudeHome(launch), "sessions");
    this.status = new StatusFile(this.watched);
    this.narrator = new Narrator(launch, context.emit);
    this.holds = new Holds(launch, context.emit);
    this.teller = new Teller(this.narrator, this.holds, context.emit);
    this.awaited = new Awaited(context.emit);
  }

  onHook(hook: Hook): void {
    const payload = hookSchema.safeParse(hook.payload).data;
    if (payload?.hook_event_name === "UserPromptSubmit") {
      this.prompted = { at: hook.at, sessionId: payload.session_id };
      this.subagents ??= new Subagents(payload.transcript_path, hook.at);
      this.backlog.announce();
      [this.heard, this.recorded, this.unexplained] = [null, null, false];
      this.narrator.setBackground([]);
    } else if (payload?.hook_event_name === "PermissionRequest") {
      this.holds.add(hook, payload.tool_name, payload.tool_input);
    } else if (payload?.hook_event_name === "Stop") {
      this.heard = { status: "completed", text: payload.last_assistant_message };
      const open = payload.background_tasks.filter((task) => !task.ambient);
      this.tasks = open.map(({ id, type, command, description }) => ({
        id,
        kind: type,
        label: command ?? description,
      }));
      this.narrator.setBackground(this.tasks);
      this.narrator.rest();
      if (!this.tasks.every(isCommand))
        this.context.emit({ type: "notice", message: "claude has background work open." });
    } else if (payload) this.heard = endingOfApiError({ error: payload.error, text: payload.last_assistant_message });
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
    if (refusal) this.refuse(refusal.content);
    this.backlog.read(entry);
    this.teller.read(entry, { main: true });
    if (entry.type === "user" && entry.isMeta) this.speech.hearNote(entry.message.content);
    else if (entry.type === "assistant" && !entry.error) {
      this.speech.hear(entry.message);
      this.speech.stop(entry.message.stop_reason);
    }
    this.recorded = this.endingAfter(entry);
    if (entry.type === "system" && entry.subtype === "turn_duration") this.unexplained = this.recorded === null;
  }

  outcome(): Ending | null {
    for (const entry of this.subagents?.read() ?? []) {
      this.delegated ||= "message" in entry;
      this.teller.read(entry, { main: false });
    }
    const status = this.status.since(this.prompted.at, this.prompted.sessionId);
    // No hook tells of background work that ends without waking Claude.
    if (status?.name === "idle" && status.settled) this.tasks = [];
    const ending = this.unlessAwaiting(this.endingInTranscript(status) ?? this.endingByStatus(status));
    // A subagent wakes for its own commands, and no hook can stop that.
    this.keepsWorking =
      this.delegated && (ending?.status === "completed" ? this.tasks.length > 0 : status?.name !== "idle");
    if (ending) this.holds.withdrawBefore(Number.POSITIVE_INFINITY);
    else if (status?.settled && status.name !== "waiting") this.holds.withdrawBefore(status.at);
    return ending;
  }

  answer(answer: Answer): void {
    this.holds.answer(answer);
  }

  expectInterruption(): void {
    this.teller.escaped = true;
  }

  stopAwaiting(): void {
    this.awaits = false;
  }

  checkScreen(screen: string): Ending | null {
    this.teller.see(screen);
    return endingOfRetries(screen);
  }

  private refuse(reason: string): void {
    this.backlog.record();
    this.recorded = stoppedFor(null, reason);
  }

  /** Claude will wake for the outcome of its background work, so its answer is not the last yet. */
  private unlessAwaiting(claudes: Ending | null): Ending | null {
    const ending = claudes?.status === "completed" ? this.speech.ending(claudes.text) : claudes;
    const isOpen = ending?.status === "completed" && this.tasks.length > 0;
    const onlyCommands = isOpen && this.tasks.every(isCommand);
    const waits = onlyCommands && this.awaits && !this.teller.escaped;
    if (waits) this.awaited.tell(this.tasks, ending.text);
    else this.awaited.tell([]);
    if (!isOpen) return ending;
    if (waits || !onlyCommands) return null;
    return this.teller.escaped ? INTERRUPTED : ending;
  }

  /** Esc leaves a subagent running. */
  private endingInTranscript(status: Status | undefined): Ending | null {
    const { recorded } = this;
    if (!this.backlog.isEmpty) return null;
    return recorded === INTERRUPTED && status && !AT_REST.includes(status.name) ? null : recorded;
  }

  private endingByStatus(status: Status | undefined): Ending | null {
    if (!status || !AT_REST.includes(status.name)) return null;
    const { escaped, hasReplies } = this.teller;
    if (!status.settled && !(escaped && !this.heard && !hasReplies)) return null;
    return this.heard ?? (this.unexplained && !escaped ? stoppedFor(null) : INTERRUPTED);
  }

  private endingAfter(entry: Entry): Ending | null {
    if (entry.type === "system" && entry.subtype === "turn_duration") return this.recorded ?? this.heard;
    if (entry.type === "attachment" && entry.attachment.type === "hook_stopped_continuation") {
      const { hookEvent, message } = entry.attachment;
      return stoppedFor(hookEvent === "Stop" ? "stop_hook_prevented" : "hook_stopped", message);
    }
    if (!("message" in entry)) return this.recorded;
    const text = textOf(entry.message.content);
    if (entry.type === "assistant") {
      const { error, apiErrorStatus: status, message } = entry;
      return error ? endingOfApiError({ error, text, status, stopReason: message.stop_reason }) : null;
    }
    if (entry.promptSource) return null;
    return INTERRUPTION.test(text) ? INTERRUPTED : this.recorded;
  }
}

/** Leaves out orcr's own refusal of a prompt that Claude wrote to itself between turns. */
function refusalIn(record: unknown): { content: string; timestamp: string } | undefined {
  const refusal = refusalSchema.safeParse(record).data;
  return refusal?.content.includes(OWN_PROMPT_REFUSAL) ? undefined : refusal;
}
