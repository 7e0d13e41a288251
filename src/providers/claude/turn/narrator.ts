import { resolve } from "node:path";
import { z } from "zod/v3";
import type { ToolUse } from "../../../contract/blocked.js";
import type { SessionEvent } from "../../../contract/session.js";
import type { Launch } from "../../shared/session.js";
import { type Content, NO_MODEL } from "../protocol/content.js";
import type { ClaudeRecord, SystemRecord } from "../protocol/records.js";
import { editedFile } from "../settings/permissions.js";
import { isCommand, isTool, type Task } from "./background.js";
import { metPlaceholder, metSandbox } from "./denials.js";

/** Claude doesn't count a call to a tool that it was told not to offer among its denials. */
const WITHHELD = /^<tool_use_error>Error: No such tool available: \S+ \S+ is disabled/;

const SUBAGENT_TOOLS = ["Agent", "Task"];
/** The API names a model with its date, and without the size of context window that was asked for. */
const MODEL_VARIANT = /\[.*\]$|-\d{8}$/;

const ALIVE: SessionEvent = { type: "alive" };
const commandSchema = z.object({ command: z.string() });

/** Tells what the agent says and does. None of it decides how the turn ends. */
export class Narrator {
  /** The calls that have had no result yet, or one that may still turn out to be a denial. */
  private readonly calls = new Map<string, ToolUse>();
  /** The calls whose tool is at work. One that runs a subagent waits for a model, and so can stall. */
  private readonly running = new Set<string>();
  private background: Task[] = [];
  private askedModel: string | undefined;
  private toldModel: string | undefined;

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  read(record: ClaudeRecord): void {
    if (record.type === "assistant") {
      const ownWords = !record.parent_tool_use_id && !record.error;
      if (ownWords) this.answeredBy(record.message.model, this.askedModel);
      this.readContent(record.message.content, ownWords);
    } else if (record.type === "user") this.readContent(record.message.content, false);
    else if (record.type === "system") this.readSystem(record);
    else if (record.type === "result")
      for (const { tool_use_id } of record.permission_denials) this.denied(tool_use_id);
    else if (record.type === "stream_event" && record.event.type === "content_block_start") {
      const thinking = record.event.content_block.type.endsWith("thinking");
      this.emit({ type: "activity", activity: thinking ? "thinking" : "writing" });
    } else if (record.type === "stream_event" && record.event.type === "content_block_delta") this.emit(ALIVE);
  }

  /** Takes the model that a reply names, since Claude has many ways to fall back. */
  answeredBy(named: string, asked = named): void {
    const model = asked.replace(MODEL_VARIANT, "") === named.replace(MODEL_VARIANT, "") ? asked : named;
    if (model === NO_MODEL || model === this.toldModel) return;
    this.toldModel = model;
    this.emit({ type: "model", model });
  }

  fellBack(from: string, to: string): void {
    this.emit({ type: "notice", message: `claude fell back from ${from} to ${to}.` });
  }

  setBackground(tasks: Task[]): void {
    this.background = tasks;
    this.tellBusy();
  }

  /** The main agent has had its say. A call of a subagent that was stopped may never get a result. */
  rest(): void {
    if (this.background.every(isCommand)) this.running.clear();
    this.tellBusy();
  }

  /** The command of a call that has had no result yet. */
  commandOf(id: string): string | undefined {
    return commandSchema.safeParse(this.calls.get(id)?.input).data?.command;
  }

  /** Reports a call once, however many ways Claude tells of its denial. */
  denied(id: string, outOfBounds = this.launch.bounds !== null): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    if (call) this.emit({ type: "denied", outOfBounds, ...call });
  }

  readContent(content: Content, ownWords: boolean): void {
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
        if (call && bounds && metSandbox(bounds, call, output, isError)) this.denied(id);
        else if (!isError) this.succeeded(id);
        else if (WITHHELD.test(output)) this.denied(id, false);
        else if (call && metPlaceholder(this.launch, call)) this.denied(id);
      } else if (ownWords) this.emit({ type: "message", text: block.text });
    }
    this.tellBusy();
  }

  private readSystem(record: SystemRecord): void {
    if (record.subtype === "init") [this.askedModel, this.toldModel] = [record.model, this.toldModel ?? record.model];
    else if (record.subtype === "permission_denied") this.denied(record.tool_use_id);
    else if (record.subtype === "task_progress" || record.subtype === "compact_boundary") this.emit(ALIVE);
    else if ("fallback_model" in record) this.fellBack(record.original_model, record.fallback_model);
  }

  /** It is a sign of life too. */
  private tellBusy(): void {
    this.emit({ type: "busy", busy: this.running.size > 0 || this.background.some(isTool) });
  }

  private succeeded(id: string): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    const file = call && editedFile(call);
    if (file) this.emit({ type: "file_changed", path: resolve(this.launch.cwd, file) });
  }
}
