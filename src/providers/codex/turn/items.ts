import type { ToolUse } from "../../../contract/blocked.js";
import type { SessionEvent } from "../../../contract/session.js";
import type { Launch } from "../../shared/session.js";
import type { Item } from "../protocol/notifications.js";

/** The error of an MCP tool that would need approval, where none can be given. */
export const MCP_UNAPPROVED = /requires approval/;
const MCP_REJECTED = /^user (rejected|cancelled)/;

/** What the start of one of the agent's own items shows. */
export function eventsOfStart(item: Item): SessionEvent[] {
  if (item.type === "reasoning") return [{ type: "activity", activity: "thinking" }];
  if (item.type === "agentMessage") return [{ type: "activity", activity: "writing" }];
  const call = toolCallOf(item);
  return call ? [{ type: "tool_call", id: call.id, name: call.tool, input: call.input }] : [];
}

/** What the end of one of the agent's own items shows. */
export function eventsOfEnd(item: Item): SessionEvent[] {
  if (item.type === "agentMessage") return [{ type: "message", text: item.text }];
  const call = toolCallOf(item);
  const isError = "status" in item && item.status !== "completed";
  return call ? [{ type: "tool_result", id: call.id, isError, output: call.output }] : [];
}

/** What a finished call changed, or that it was refused. A subagent's calls count as well. */
export function effectsOf(item: Item, { permissions }: Launch): SessionEvent[] {
  const call = toolCallOf(item);
  const outOfBounds = permissions === "workspace";
  if (call && isRefused(item)) return [{ type: "denied", outOfBounds, tool: call.tool, input: call.input }];
  if (item.type !== "fileChange" || item.status !== "completed") return [];
  return pathsOf(item).map((path) => ({ type: "file_changed", path }));
}

export function pathsOf({ changes }: Extract<Item, { type: "fileChange" }>): string[] {
  return changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]));
}

function isRefused(item: Item): boolean {
  if (item.type === "mcpToolCall")
    return [MCP_UNAPPROVED, MCP_REJECTED].some((one) => one.test(item.error?.message ?? ""));
  return "status" in item && item.status === "declined";
}

/** The call that an item stands for, under the name that the model knows the tool by. */
export function toolCallOf(item: Item): (ToolUse & { id: string; output: string }) | null {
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
