import type { PortableTool } from "../../../contract/vocabulary.js";
import type { Refusal, RequestedSettings } from "../../shared/provider.js";

type ToolSettings = Pick<RequestedSettings, "permissions" | "allowedTools">;

/** Each name that `allowed_tools` may hold, besides MCP tools, and what it stands for. */
const TOOLS = new Map<string, PortableTool>([
  ["read", "read"],
  ["search", "read"],
  ["view_image", "read"],
  ["edit", "edit"],
  ["apply_patch", "edit"],
  ["shell", "shell"],
  ["exec_command", "shell"],
  ["web", "web"],
  ["web_search", "web"],
]);

export function allows({ allowedTools }: ToolSettings, tool: PortableTool): boolean {
  return allowedTools === null || allowedTools.some((name) => TOOLS.get(name) === tool);
}

/** Codex can't drop apply_patch, or read without its shell, so an agent that may use neither to write is sandboxed. */
export function isReadOnly(settings: ToolSettings): boolean {
  const { permissions } = settings;
  if (permissions === "plan" || permissions === "read_only") return true;
  return !allows(settings, "edit") && !allows(settings, "shell");
}

export function isConfined(settings: ToolSettings): boolean {
  return settings.permissions !== "bypass" || isReadOnly(settings);
}

export function refuseTools(settings: ToolSettings): Refusal | null {
  const unknown = settings.allowedTools?.find((name) => !TOOLS.has(name) && !name.startsWith("mcp__"));
  if (unknown !== undefined) {
    return {
      message: `codex has no tool named "${unknown}" that orcr can allow.`,
      hint: `Use ${[...TOOLS.keys()].join(", ")}, mcp__SERVER or mcp__SERVER__TOOL.`,
    };
  }
  if (isReadOnly(settings) || allows(settings, "shell") || !allows(settings, "read")) return null;
  return {
    message: "codex reads files only through its shell, so it can't read and edit without one.",
    hint: "Add shell to the allowed tools.",
  };
}
