import { resolve } from "node:path";
import type { Answer } from "../../../contract/session.js";
import { mayWrite, type PortableTool } from "../../../contract/vocabulary.js";
import { accessTo } from "../../shared/bounds.js";
import type { Refusal, RequestedSettings } from "../../shared/provider.js";
import type { Launch } from "../../shared/session.js";

type ToolSettings = Pick<RequestedSettings, "permissions" | "allowedTools">;

/** The names that `allowed_tools` may list besides MCP tools, and the portable tool that each stands for. */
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

/**
 * Whether to use a read-only sandbox. An agent that is allowed neither edit nor shell needs one too, since Codex can't
 * remove apply_patch, and reads through its shell.
 */
export function isReadOnly(settings: ToolSettings): boolean {
  if (!mayWrite(settings.permissions)) return true;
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

/** Where Codex's sandbox doesn't work, its patches fail too. So it is made to ask about each one, and orcr answers. */
export function editsUnsandboxed(launch: Launch): boolean {
  return launch.bounds?.sandboxed === false && !isReadOnly(launch);
}

/**
 * orcr's own answer to a request for approval, or null if the caller must answer. `paths` are those that a patch
 * changes, and null for any other request.
 */
export function verdictOn(launch: Launch, paths: string[] | null): Answer | null {
  const { bounds, cwd, permissions } = launch;
  if (bounds === null) return null;
  const isWithin = paths?.length && paths.every((path) => accessTo(bounds, resolve(cwd, path)) === "write");
  if (editsUnsandboxed(launch) && isWithin) return { kind: "permission", allow: true, reason: null };
  if (permissions === "edit") return null;
  return { kind: "permission", allow: false, reason: `That is more than ${permissions} allows.` };
}
