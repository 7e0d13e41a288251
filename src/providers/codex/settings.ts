import { dirname } from "node:path";
import { z } from "zod/v3";
import { guidanceOf } from "../guidance.js";
import type { Launch, McpServer } from "../session.js";
import { allows, isReadOnly } from "./allowed-tools.js";
import { permissionProfile } from "./permission-profile.js";
import { shellPolicySchema, shellSettings } from "./shell-environment.js";

/** The parts of the user's effective config that a launch must add to or switch off. */
export const userConfigSchema = z.object({
  developer_instructions: z.string().nullish(),
  mcp_servers: z.record(z.unknown()).nullish(),
  shell_environment_policy: shellPolicySchema.nullish(),
});
export type UserConfig = z.infer<typeof userConfigSchema>;

/** Overrides of config.toml for one thread, by dotted key. */
export type Overrides = Record<string, unknown>;

/** An agent may wait on another through an MCP tool for as long as that one works. */
const MCP_TOOL_TIMEOUT_SEC = 7 * 24 * 3600;

/** The parameters that thread/start and thread/resume share. A resume forgets most of them. */
export function threadSettings(launch: Launch, user: UserConfig, more: Overrides): object {
  return {
    model: launch.model,
    approvalPolicy: approvalPolicyOf(launch),
    approvalsReviewer: "user",
    developerInstructions: instructions(launch, user),
    config: { ...overridesOf(launch, user), ...more },
  };
}

/** They hold the launch's `ORCR_*` variables and its MCP servers' settings, so they may hold secrets. */
export function overridesOf(launch: Launch, user: UserConfig): Overrides {
  return {
    "features.unbounded_connection_retries": false,
    // A goal would start further turns by itself after the one that was asked for.
    "features.goals": false,
    ...(launch.effort !== null && { model_reasoning_effort: launch.effort }),
    ...permissionProfile(launch),
    ...(!launch.loadsProject && { projects: untrusted(launch.cwd) }),
    ...shellSettings(launch, user.shell_environment_policy ?? {}),
    ...toolSwitches(launch),
    mcp_servers: { ...userServerLimits(launch, user), ...addedServers(launch) },
  };
}

export function approvalPolicyOf(launch: Launch): "on-request" | "never" {
  return launch.permissions === "edit" && !isReadOnly(launch) ? "on-request" : "never";
}

/** Null leaves the user's own as they are. */
function instructions(launch: Launch, user: UserConfig): string | null {
  const added = guidance(launch);
  return added ? [user.developer_instructions, added].filter(Boolean).join("\n\n") : null;
}

export function guidance(launch: Launch): string {
  return guidanceOf(launch, [["AGENTS.override.md", "AGENTS.md"]]);
}

/** Codex loads the `.codex` of each trusted folder from the project's root down to the cwd. */
export function untrusted(folder: string): Overrides {
  return { [folder]: { trust_level: "untrusted" }, ...(folder !== "/" && untrusted(dirname(folder))) };
}

function toolSwitches(launch: Launch): Overrides {
  return {
    ...(!allows(launch, "shell") && !allows(launch, "read") && { "features.shell_tool": false }),
    ...(!allows(launch, "read") && { "features.view_image": false }),
    ...(!allows(launch, "web") && { web_search: "disabled" }),
    ...(launch.allowedTools !== null && {
      "agents.enabled": false,
      "features.multi_agent": false,
      "features.image_generation": false,
    }),
    // Apps and plugins bring MCP servers of their own.
    ...(limitsUserServers(launch) && { "features.apps": false, "features.plugins": false }),
  };
}

/** MCP servers run outside the sandbox, so a read-only agent keeps only the tools that were named for it. */
function limitsUserServers(launch: Launch): boolean {
  return launch.allowedTools !== null || isReadOnly(launch);
}

function userServerLimits(launch: Launch, user: UserConfig): Overrides {
  if (!limitsUserServers(launch)) return {};
  const allowed = launch.allowedTools ?? [];
  const limit = (server: string): Overrides => {
    if (allowed.includes(`mcp__${server}`)) return { default_tools_approval_mode: "approve" };
    const prefix = `mcp__${server}__`;
    const tools = allowed.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
    return tools.length > 0 ? { default_tools_approval_mode: "approve", enabled_tools: tools } : { enabled: false };
  };
  return Object.fromEntries(Object.keys(user.mcp_servers ?? {}).map((server) => [server, limit(server)]));
}

function addedServers(launch: Launch): Overrides {
  const describe = (server: McpServer): Overrides => ({
    ...("url" in server ? { url: server.url, http_headers: server.headers } : server),
    enabled: true,
    // Otherwise the turn starts without the tools of a server that takes over a second to start.
    required: true,
    default_tools_approval_mode: "approve",
    tool_timeout_sec: MCP_TOOL_TIMEOUT_SEC,
  });
  return Object.fromEntries(Object.entries(launch.mcpServers).map(([name, server]) => [name, describe(server)]));
}
