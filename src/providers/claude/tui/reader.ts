import { join } from "node:path";
import { failure } from "../../../contract/errors.js";
import { sumUsage, type Usage } from "../../../contract/usage.js";
import { parseJson } from "../../../os/json.js";
import { MEND_HINT, reportedFailure } from "../../endings.js";
import type { Answer, Ending, Launch } from "../../session.js";
import type { Hook, Outlets, TurnReader } from "../../tui.js";
import { NO_MODEL, usageOf } from "../content.js";
import { endingOfApiError } from "../endings.js";
import { claudeHome } from "../find-transcript.js";
import { Narrator } from "../narrator.js";
import { Backlog } from "./backlog.js";
import { Holds } from "./holds.js";
import { type Entry, entrySchema, hookSchema, refusalSchema, type Said } from "./records.js";
import { endingOfRetries } from "./screen.js";
import { type Status, StatusFile } from "./status.js";
import { Subagents } from "./subagents.js";

const INTERRUPTION = /^\[Request interrupted by user/;
const INTERRUPTED: Ending = { status: "interrupted" };
/** Claude records a refusal without waiting for the other hooks, so orcr's may finish just after it. */
const REFUSAL_LEAD_MS = 500;

/**
 * The Stop hook has the answer, but a user's own hook may yet send Claude back to work, and the transcript is behind.
 * So a turn ends when the transcript says so. Esc before any output shows nowhere but in Claude's status.
 */
export class ClaudeReader implements TurnReader {
  readonly glance = endingOfRetries;
  readonly watched: string;
  private readonly status: StatusFile;
  private readonly narrator: Narrator;
  private readonly holds: Holds;
  private readonly backlog = new Backlog();
  private subagents: Subagents | undefined;
  /** By message id, since each block of a reply repeats the whole reply's usage. */
  private readonly requests = new Map<string, Usage>();
  private prompted = { at: 0, sessionId: "" };
  /** What the hooks have said of the end, since the latest prompt. */
  private heard: Ending | null = null;
  /** What the transcript has said of it. */
  private recorded: Ending | null = null;
  private background = false;
  private escaped = false;

  constructor(
    launch: Launch,
    private readonly outlets: Outlets,
  ) {
    this.watched = join(claudeHome(launch), "sessions");
    this.status = new StatusFile(this.watched);
    this.narrator = new Narrator(launch, outlets.emit);
    this.holds = new Holds(launch, outlets.emit);
  }

  hear(hook: Hook): void {
    const payload = hookSchema.safeParse(hook.payload).data;
    if (payload?.hook_event_name === "UserPromptSubmit") {
      this.prompted = { at: hook.at, sessionId: payload.session_id };
      this.subagents ??= new Subagents(payload.transcript_path, hook.at);
      this.backlog.announce();
      this.heard = null;
      this.recorded = null;
    } else if (payload?.hook_event_name === "PermissionRequest") {
      this.holds.add(hook, payload.tool_name, payload.tool_input);
    } else if (payload?.hook_event_name === "Stop") {
      this.heard = { status: "completed", text: payload.last_assistant_message };
      this.background = payload.background_tasks.some((task) => !task.ambient);
      if (this.background) this.outlets.emit({ type: "notice", message: "claude has background work open." });
    } else if (payload) this.heard = endingOfApiError(payload.error, payload.last_assistant_message, null);
    else if (hook.kind === "hold") hook.reply(null);
  }

  beginsAt(line: Buffer): boolean {
    const refusal = line.includes("promptSubmitEnding") && refusalSchema.safeParse(parseJson(line.toString())).data;
    return refusal ? Date.parse(refusal.timestamp) > this.prompted.at - REFUSAL_LEAD_MS : false;
  }

  read(record: unknown): void {
    const entry = entrySchema.safeParse(record).data;
    if (!entry) return;
    const refusal = entry.type === "system" && refusalSchema.safeParse(record).data;
    if (refusal) this.refuse(refusal.content);
    this.backlog.read(entry);
    if ("message" in entry) this.tell(entry, entry.type === "assistant" && !entry.error);
    this.recorded = this.endingAfter(entry);
  }

  outcome(): Ending | null {
    for (const said of this.subagents?.read() ?? []) this.tell(said, false);
    const status = this.status.since(this.prompted.at, this.prompted.sessionId);
    const ending = this.endingInTranscript(status) ?? this.endingByStatus(status);
    if (ending) this.holds.withdrawBefore(Number.POSITIVE_INFINITY);
    else if (status?.settled && status.name !== "waiting") this.holds.withdrawBefore(status.at);
    return ending;
  }

  answer(answer: Answer): void {
    this.holds.answer(answer);
  }

  expectInterruption(): void {
    this.escaped = true;
  }

  private refuse(reason: string): void {
    this.backlog.record();
    this.recorded = reportedFailure(failure("agent_failed", `claude failed: ${reason}`, { hint: MEND_HINT }));
  }

  /** Claude will wake for the outcome of its background work, which Esc leaves running too. */
  private endingInTranscript(status: Status | undefined): Ending | null {
    const { recorded } = this;
    if (!this.backlog.isEmpty || (recorded?.status === "completed" && this.background)) return null;
    return recorded === INTERRUPTED && status && status.name !== "idle" ? null : recorded;
  }

  private endingByStatus(status: Status | undefined): Ending | null {
    if (status?.name !== "idle") return null;
    const dropped = this.escaped && !this.heard && this.requests.size === 0;
    return status.settled || dropped ? (this.heard ?? INTERRUPTED) : null;
  }

  private endingAfter(entry: Entry): Ending | null {
    if (entry.type === "system" && entry.subtype === "turn_duration") return this.recorded ?? this.heard;
    if (!("message" in entry)) return this.recorded;
    const text = entry.message.content.map((block) => (block.type === "text" ? block.text : "")).join("");
    if (entry.type === "assistant") {
      return entry.error ? endingOfApiError(entry.error, text, entry.apiErrorStatus ?? null) : null;
    }
    if (entry.promptSource) return null;
    return INTERRUPTION.test(text) ? INTERRUPTED : this.recorded;
  }

  private tell(said: Said, ownWords: boolean): void {
    this.narrator.readContent(said.message.content, ownWords);
    if (said.type === "user" && said.toolDenialKind === "permission-rule") {
      for (const block of said.message.content)
        if (block.type === "tool_result" && !this.holds.hasDenied(block.content))
          this.narrator.denied(block.tool_use_id);
    }
    if (said.type === "user" || said.message.model === NO_MODEL) return;
    this.requests.set(said.message.id, usageOf(said.message.usage));
    this.outlets.emit({ type: "usage", usage: sumUsage([...this.requests.values()]), requests: this.requests.size });
  }
}
