import { resolve } from "node:path";
import { z } from "zod/v3";
import type { SessionEvent, ToolUse } from "../../../contract/session.js";
import { isDirectory } from "../../../os/files.js";
import { accessTo, type Bounds } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import { type Content, NO_MODEL, type Task } from "../protocol/content.js";
import { type RateLimit, windowsOf } from "../protocol/quota.js";
import type { ClaudeRecord, RecordOf, SystemRecord } from "../protocol/records.js";
import { editedFile, NATIVE_TOOLS } from "../settings/permissions.js";
import { isCommand, isTool } from "./background.js";

/** The result of a call to a tool that orcr has disabled. Claude doesn't report such a call as denied. */
const WITHHELD = /^<tool_use_error>Error: No such tool available: \S+ \S+ is disabled/;

const SUBAGENT_TOOLS = ["Agent", "Task"];
/** The API names a model with its date, and without the size of context window that was asked for. */
const MODEL_VARIANT = /\[.*\]$|-\d{8}$/;

const ALIVE: SessionEvent = { type: "alive" };
const commandSchema = z.object({ command: z.string() });

/** Emits the events that say what the agent says and does. None of them decides how the turn ends. */
export class Narrator {
  /** The calls that have had no result yet, or one that may still turn out to be a denial. */
  private readonly calls = new Map<string, ToolUse>();
  /** The calls whose tool is running. A subagent's call is left out, since it waits for a model and so can stall. */
  private readonly running = new Set<string>();
  private background: Task[] = [];
  private askedModel: string | undefined;
  private reportedModel: string | undefined;

  constructor(
    private readonly launch: Launch,
    protected readonly emit: (event: SessionEvent) => void,
  ) {}

  read(record: ClaudeRecord): void {
    if (record.type === "assistant") {
      const isMainAgent = !record.parent_tool_use_id && !record.error;
      if (isMainAgent) this.answeredBy(record.message.model, this.askedModel);
      this.readContent(record.message.content, isMainAgent);
    } else if (record.type === "user") this.readContent(record.message.content, false);
    else if (record.type === "system") this.readSystem(record);
    else if (record.type === "rate_limit_event") this.reportQuota(record.rate_limit_info);
    else if (record.type === "result")
      for (const { tool_use_id } of record.permission_denials) this.denied(tool_use_id);
    else if (record.type === "stream_event") this.readStream(record);
  }

  /** Reports the model that a reply names, since Claude can fall back to another in many ways. */
  answeredBy(named: string, asked = named): void {
    const model = asked.replace(MODEL_VARIANT, "") === named.replace(MODEL_VARIANT, "") ? asked : named;
    if (model === NO_MODEL || model === this.reportedModel) return;
    this.reportedModel = model;
    this.emit({ type: "model", model });
  }

  fellBack(from: string, to: string): void {
    this.emit({ type: "notice", message: `claude fell back from ${from} to ${to}.` });
  }

  reportQuota(limit: RateLimit): void {
    const windows = windowsOf(limit);
    if (windows.length > 0) this.emit({ type: "quota", windows });
  }

  setBackground(tasks: Task[]): void {
    this.background = tasks;
    this.reportBusy();
  }

  /** Call when the main agent has answered. Forgets open calls, since a stopped subagent's never get a result. */
  noteAnswered(): void {
    if (this.background.every(isCommand)) this.running.clear();
    this.reportBusy();
  }

  /** The command of a call that has had no result yet. */
  commandOf(id: string): string | undefined {
    return commandSchema.safeParse(this.calls.get(id)?.input).data?.command;
  }

  /** Reports a denied call once, although Claude may mention the denial in several records. */
  denied(id: string, outOfBounds = this.launch.bounds !== null): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    if (call) this.emit({ type: "denied", outOfBounds, ...call });
  }

  readContent(content: Content, isMainAgent: boolean): void {
    for (const block of content) {
      if (block.type === "tool_use") {
        this.calls.set(block.id, { tool: block.name, input: block.input });
        if (!SUBAGENT_TOOLS.includes(block.name)) this.running.add(block.id);
        this.emit({ type: "tool_call", id: block.id, name: block.name, input: block.input });
      } else if (block.type === "tool_result") {
        const { tool_use_id: id, is_error: isError, content: output } = block;
        this.running.delete(id);
        this.emit({ type: "tool_result", id, isError, output });
        const [call, { bounds }] = [this.calls.get(id), this.launch];
        if (call && bounds && stoppedBySandbox(bounds, call, output, isError)) this.denied(id);
        else if (!isError) this.succeeded(id);
        else if (WITHHELD.test(output)) this.denied(id, false);
        else if (call && stoppedByPlaceholder(this.launch, call)) this.denied(id);
      } else if (isMainAgent) this.emit({ type: "message", text: block.text });
    }
    this.reportBusy();
  }

  /** Each block of text is a message of its own. */
  private readStream({ event, parent_tool_use_id: subagent }: RecordOf<"stream_event">): void {
    if (event.type === "content_block_start") {
      const { type } = event.content_block;
      this.emit({ type: "activity", activity: type.endsWith("thinking") ? "thinking" : "writing" });
      if (type === "text" && !subagent) this.emit({ type: "delta", text: "", first: true });
    } else if (event.type === "content_block_delta") {
      const { text } = event.delta;
      this.emit(text && !subagent ? { type: "delta", text, first: false } : ALIVE);
    }
  }

  private readSystem(record: SystemRecord): void {
    if (record.subtype === "init")
      [this.askedModel, this.reportedModel] = [record.model, this.reportedModel ?? record.model];
    else if (record.subtype === "permission_denied") this.denied(record.tool_use_id);
    else if (record.subtype === "task_progress" || record.subtype === "compact_boundary") this.emit(ALIVE);
    else if ("fallback_model" in record) this.fellBack(record.original_model, record.fallback_model);
  }

  /** Emitted even if it has not changed, since any event shows the runner that the turn has not stalled. */
  private reportBusy(): void {
    this.emit({ type: "busy", busy: this.running.size > 0 || this.background.some(isTool) });
  }

  private succeeded(id: string): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    const file = call && editedFile(call);
    if (file) this.emit({ type: "file_changed", path: resolve(this.launch.cwd, file) });
  }
}

const BY_SANDBOX = /^<sandbox_violations>$|(: |\] )Read-only file system(:|$| \()|EROFS: read-only file system,/im;
/** A program that ignores the sandbox's proxy finds no network at all. */
const NO_ROUTE =
  /getaddrinfo EAI_AGAIN|connect ENETUNREACH|Network is unreachable|Temporary failure in name resolution/;

/** Whether the output shows that the sandbox stopped the call, or a part of it. Claude reports no denial then. */
function stoppedBySandbox(bounds: Bounds, { tool }: ToolUse, output: string, isError: boolean): boolean {
  if (!bounds.sandboxed || !NATIVE_TOOLS.shell.includes(tool)) return false;
  const missesHidden = (path: string): boolean => output.includes(path);
  return BY_SANDBOX.test(output) || (isError && (NO_ROUTE.test(output) || bounds.hidden.some(missesHidden)));
}

/** Whether an edit failed on the folder that stands in for a protected file, before Claude checked its rules. */
function stoppedByPlaceholder({ cwd, bounds }: Launch, call: ToolUse): boolean {
  const file = editedFile(call);
  if (!file || !bounds) return false;
  const path = resolve(cwd, file);
  return isDirectory(path) && accessTo(bounds, path) !== "write";
}
