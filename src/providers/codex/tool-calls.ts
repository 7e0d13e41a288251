import type { ToolUse } from "../../contract/blocked.js";
import type { SessionEvent } from "../session.js";
import type { Item } from "./notifications.js";

export interface ToolCall extends ToolUse {
  id: string;
  output: string;
}

/** The call that an item stands for, under the name that the model knows the tool by. */
export function toolCallOf(item: Item): ToolCall | null {
  switch (item.type) {
    case "commandExecution":
      return {
        id: item.id,
        tool: "exec_command",
        input: { command: item.command },
        output: item.aggregatedOutput ?? "",
      };
    case "fileChange":
      return { id: item.id, tool: "apply_patch", input: { changes: item.changes }, output: "" };
    case "mcpToolCall": {
      const output = item.error?.message ?? item.result?.content.flatMap((part) => part.text ?? []).join("\n") ?? "";
      return { id: item.id, tool: `mcp__${item.server}__${item.tool}`, input: item.arguments, output };
    }
    case "collabAgentToolCall":
      return { id: item.id, tool: item.tool, input: { prompt: item.prompt ?? null }, output: "" };
    case "webSearch":
      return { id: item.id, tool: "web_search", input: { query: item.query }, output: "" };
    case "imageView":
      return { id: item.id, tool: "view_image", input: { path: item.path }, output: "" };
    default:
      return null;
  }
}

export function resultOf(item: Item, { id, output }: ToolCall): SessionEvent {
  return { type: "tool_result", id, isError: "status" in item && item.status !== "completed", output };
}

/** What a finished call changed, or that it was refused. */
export function effectsOf(item: Item, { tool, input }: ToolCall): SessionEvent[] {
  const refusedMcp =
    item.type === "mcpToolCall" && /^user (rejected|cancelled)|requires approval/.test(item.error?.message ?? "");
  if (refusedMcp || ("status" in item && item.status === "declined")) return [{ type: "denied", tool, input }];
  if (item.type !== "fileChange" || item.status !== "completed") return [];
  const paths = item.changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]));
  return paths.map((path) => ({ type: "file_changed", path }));
}
