import { z } from "zod/v3";
import type { McpServer } from "../../../config/mcp-server.js";
import type { Installation } from "../../shared/provider.js";
import type { Launch } from "../../shared/session.js";
import { describeBounds, systemPromptFor } from "../../shared/system-prompt.js";
import { proxySchema } from "./network.js";
import type { Profile } from "./permission-profile.js";
import { allows, editsUnsandboxed, isReadOnly } from "./permissions.js";
import { shellPolicySchema, shellSettings } from "./shell-environment.js";

/** The parts of the user's effective config that a launch must add to or switch off. */
export const userConfigSchema = z.object({
  developer_instructions: z.string().nullish(),
  features: z.object({ network_proxy: proxySchema }).nullish(),
  web_search: z.string().nullish(),
  mcp_servers: z.record(z.unknown()).nullish(),
  shell_environment_policy: shellPolicySchema.nullish(),
});
export type UserConfig = z.infer<typeof userConfigSchema>;

/** Overrides of config.toml for one thread, by dotted key. */
export type Overrides = Record<string, unknown>;

/** An agent may wait on another through an MCP tool for as long as that one works. */
const MCP_TOOL_TIMEOUT_SEC = 7 * 24 * 3600;

/** A thread keeps its first instructions through a fork or a change of mode, so the bounds in them may go stale. */
const MAY_CHANGE = "If a later message gives you other permissions or writable roots, go by that.";

/** The parameters that thread/start and thread/resume share. A resume forgets most of them. */
export function threadSettings(launch: Launch, user: UserConfig, profile: Profile, more: Overrides): object {
  return {
    model: launch.model,
    sandbox: sandboxOf(launch),
    approvalPolicy: approvalPolicyOf(launch),
    approvalsReviewer: "user",
    developerInstructions: instructions(launch, user),
    config: { ...overridesOf(launch, user, profile), ...more },
  };
}

/** All the launch's overrides. They contain its `ORCR_*` variables and MCP servers' settings, which may be secret. */
export function overridesOf(launch: Launch, user: UserConfig, profile: Profile): Overrides {
  return {
    "features.unbounded_connection_retries": false,
    // A goal would start further turns by itself after the one that was asked for.
    "features.goals": false,
    ...(launch.effort !== null && { model_reasoning_effort: launch.effort }),
    ...profile(user),
    ...(launch.bounds && { project_doc_max_bytes: 0 }),
    ...shellSettings(launch, user.shell_environment_policy ?? {}),
    ...toolSwitches(launch),
    ...webSearch(launch, user),
    mcp_servers: { ...userServerLimits(launch, user), ...addedServers(launch) },
  };
}

export function approvalPolicyOf(launch: Launch): "on-request" | "never" {
  return (launch.permissions === "edit" && !isReadOnly(launch)) || editsUnsandboxed(launch) ? "on-request" : "never";
}

/** Null below `bypass`, since a sandbox mode would take the place of the permission profile. */
export function sandboxOf(launch: Launch): "read-only" | "danger-full-access" | null {
  if (launch.bounds) return null;
  return isReadOnly(launch) ? "read-only" : "danger-full-access";
}

/** The developer instructions: the user's, followed by orcr's. Null leaves the user's as they are. */
function instructions(launch: Launch, user: UserConfig): string | null {
  const added = systemPrompt(launch);
  return added ? [user.developer_instructions, added].filter(Boolean).join("\n\n") : null;
}

/**
 * Below `bypass` this includes the AGENTS.md files even of a trusted project. Codex would look for them through its
 * sandbox, where a placeholder .git makes the cwd seem to be the project's root.
 */
export function systemPrompt(launch: Launch): string {
  const text = systemPromptFor({ ...launch, loadsProject: !launch.bounds }, [["AGENTS.override.md", "AGENTS.md"]]);
  return describeBounds(launch) ? `${text}\n\n${MAY_CHANGE}` : text;
}

/** A cached search asks only the model's vendor, while a live one fetches any address. */
function webSearch(launch: Launch, user: UserConfig): Overrides {
  const { bounds, allowedTools } = launch;
  if (!allows(launch, "web")) return { web_search: "disabled" };
  const isOpen = bounds === null || bounds.network || allowedTools !== null;
  return isOpen || user.web_search === "disabled" ? {} : { web_search: "cached" };
}

function toolSwitches(launch: Launch): Overrides {
  // With no sandbox these tools could read hidden paths, and a command that the user's rules allow would run unasked.
  const unguarded = editsUnsandboxed(launch);
  const hasShell = (allows(launch, "shell") || allows(launch, "read")) && !(unguarded && launch.permissions !== "edit");
  return {
    ...(!hasShell && { "features.shell_tool": false }),
    ...((!allows(launch, "read") || unguarded) && { "features.view_image": false }),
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

/** Overrides of config.toml as arguments. They last only as long as the process. */
export function configFlags(overrides: Overrides): string[] {
  return Object.entries(overrides).flatMap(([key, value]) => ["-c", `${key}=${inlineToml(value)}`]);
}

export function withOverrides({ command, cwd, env }: Installation, overrides: Overrides): Installation {
  return { command: [...command, ...configFlags(overrides)], cwd, env };
}

function inlineToml(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineToml).join(",")}]`;
  // JSON's scalars are TOML's, except that TOML wants DEL escaped.
  if (typeof value !== "object" || value === null) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const pairs = Object.entries(value).map(([key, inner]) => `${inlineToml(key)}=${inlineToml(inner)}`);
  return `{${pairs.join(",")}}`;
}
