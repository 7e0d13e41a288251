import { resolve } from "node:path";
import type { ToolUse } from "../../contract/blocked.js";
import type { Launch, SessionEvent } from "../session.js";
import type { Content } from "./content.js";
import { editedFile } from "./permissions.js";
import type { ClaudeRecord } from "./records.js";
import { metPlaceholder, metSandbox } from "./refusals.js";

/** Claude doesn't count a call to a tool that it was told not to offer among its denials. */
const WITHHELD = /^<tool_use_error>Error: No such tool available: \S+ \S+ is disabled/;

/** Tells what the agent says and does. None of it decides how the turn ends. */
export class Narrator {
  /** The calls that have had no result yet, or one that may still turn out to be a denial. */
  private readonly calls = new Map<string, ToolUse>();

  constructor(
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {}

  read(record: ClaudeRecord): void {
    if (record.type === "assistant") {
      const ownWords = !record.parent_tool_use_id && !record.error;
      this.readContent(record.message.content, ownWords);
    } else if (record.type === "user") this.readContent(record.message.content, false);
    else if (record.type === "result")
      for (const { tool_use_id } of record.permission_denials) this.denied(tool_use_id);
    else if (record.type === "stream_event" && record.event.type === "content_block_start") {
      const thinking = record.event.content_block.type.endsWith("thinking");
      this.emit({ type: "activity", activity: thinking ? "thinking" : "writing" });
    } else if (record.type === "system" && record.subtype === "permission_denied") this.denied(record.tool_use_id);
    else if (record.type === "system" && record.subtype === "model_fallback") {
      this.emit({
        type: "notice",
        message: `claude fell back from ${record.original_model} to ${record.fallback_model}.`,
      });
    }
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
        this.emit({ type: "tool_call", id: block.id, name: block.name, input: block.input });
      } else if (block.type === "tool_result") {
        const { tool_use_id: id, is_error: isError, content: output } = block;
        this.emit({ type: "tool_result", id, isError, output });
        const [call, { bounds }] = [this.calls.get(id), this.launch];
        if (call && bounds && metSandbox(bounds, call, output, isError)) this.denied(id);
        else if (!isError) this.succeeded(id);
        else if (WITHHELD.test(output)) this.denied(id, false);
        else if (call && metPlaceholder(this.launch, call)) this.denied(id);
      } else if (ownWords) this.emit({ type: "message", text: block.text });
    }
  }

  private succeeded(id: string): void {
    const call = this.calls.get(id);
    this.calls.delete(id);
    const file = call && editedFile(call);
    if (file) this.emit({ type: "file_changed", path: resolve(this.launch.cwd, file) });
  }
}
