import type { ToolUse } from "../../../contract/session.js";
import type { Item } from "../protocol/notifications.js";
import { MCP_UNAPPROVED } from "../turn/open-calls.js";

const MCP_REJECTED = /^user (rejected|cancelled)/;

export function pathsOf({ changes }: Extract<Item, { type: "fileChange" }>): string[] {
  return changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]));
}

export function isRefused(item: Item): boolean {
  if (item.type === "mcpToolCall")
    return [MCP_UNAPPROVED, MCP_REJECTED].some((one) => one.test(item.error?.message ?? ""));
  return "status" in item && item.status === "declined";
}

/** The call that an item stands for, under the name that the model knows the tool by. */
export function toolCallOf(item: Item): (ToolUse & { id: string; output: string }) | null {
  switch (item.type) {
    case "commandExecution": {
      const { id, command, aggregatedOutput } = item;
      return { id, tool: "exec_command", input: { command }, output: aggregatedOutput ?? "" };
    }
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
