import { z } from "zod/v3";
import { type Failure, failure } from "../../../contract/errors.js";
import { mayEdit } from "../../../contract/vocabulary.js";
import { sha256 } from "../../../os/hash.js";
import type { Bounds } from "../../shared/bounds.js";
import type { Launch } from "../../shared/session.js";
import { systemPromptFor } from "../../shared/system-prompt.js";
import { Connection, type Reply } from "../protocol/connection.js";
import { OUTPUT_TOOL } from "../protocol/content.js";
import type { ClaudeRecord } from "../protocol/records.js";
import { MODES, permissionArgs } from "./permissions.js";
import { boundsSettings, hiddenRules, prepareScratch } from "./sandbox.js";

const initializedSchema = z.object({ current_permission_mode: z.string() });
const serversSetSchema = z.object({ errors: z.record(z.string()) });

/** Turns off scheduled prompts, which would run after the turn has been reported, or never. */
export const NO_SCHEDULING = { CLAUDE_CODE_DISABLE_CRON: "1" };

export function connect(launch: Launch, onRecord: (record: ClaudeRecord) => void): Connection {
  const { args, env } = invocation(launch);
  args.push("--include-partial-messages", "--permission-prompt-tool=stdio");
  if (launch.bounds) args.push(`--settings=${JSON.stringify(boundsSettings(launch))}`);
  const headless = { ...env, ...NO_SCHEDULING, CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: "1" };
  return new Connection({ ...launch, env: headless }, args, onRecord);
}

/** The arguments and environment that headless Claude and its TUI share. */
export function invocation(launch: Launch): { args: string[]; env: Launch["env"] } {
  const { session, model, effort } = launch;
  const args = permissionArgs(launch);
  if (session.mode !== "new") args.push(`--resume=${session.id}`);
  // Claude replays the system prompt of a session's first launch, unless it is told not to.
  if (session.mode !== "new" && launch.memo !== instructionsDigest(launch)) args.push("--system-prompt-snapshot=off");
  if (model !== null) args.push(`--model=${model}`);
  const env = { ...launch.env, ...prepareScratch(launch) };
  // Otherwise the end of its transcript waits in a buffer, which a Claude that is killed would lose.
  if (launch.keepsProcesses) env.CLAUDE_CODE_EAGER_FLUSH = "1";
  if (effort !== null) {
    args.push(`--effort=${effort}`);
    // It would outrank the flag.
    delete env.CLAUDE_CODE_EFFORT_LEVEL;
  }
  return { args, env };
}

/** Saved as a new session's memo, so that a resume can tell whether the instructions have changed. */
export function instructionsDigest(launch: Launch): string {
  return sha256(instructions(launch));
}

/** Sends the settings that are too long or too secret for argv. Resolves to a failure if Claude didn't apply them. */
export async function configure(connection: Connection, launch: Launch): Promise<Failure | null> {
  const [initialized, serversSet, settings] = await Promise.all([
    connection.request("initialize", {
      appendSystemPrompt: instructions(launch) || undefined,
      jsonSchema: toolSchema(launch),
    }),
    Object.keys(launch.mcpServers).length > 0
      ? connection.request("mcp_set_servers", { servers: serversOf(launch) })
      : null,
    needsConfirming(launch) ? connection.request("get_settings") : null,
  ]);
  // Claude has exited, and its exit says why.
  if (initialized === null) return null;
  const refusal = initialized.error ?? serversSet?.error;
  if (refusal !== undefined) return failure("agent_failed", `claude refused its settings: ${refusal}`);

  const mode = initializedSchema.safeParse(initialized.response).data?.current_permission_mode;
  if (mode !== undefined && mode !== MODES[launch.permissions]) {
    return failure("unsupported", `claude's settings don't allow ${launch.permissions}: it chose the mode ${mode}.`, {
      hint: "Pass other --permissions, or change the permissions in Claude's settings.",
    });
  }
  const [broken] = Object.entries(serversSetSchema.safeParse(serversSet?.response).data?.errors ?? {});
  if (!broken) return settingsFailure(launch, settings);
  // Claude's reason is left out, since it may quote the server's URL or arguments.
  return failure("agent_failed", `claude could not connect to the MCP server "${broken[0]}".`, {
    hint: "Check that server's command or URL.",
  });
}

export function serversOf({ mcpServers }: Launch): object {
  const typed = Object.entries(mcpServers).map(([name, server]) => [
    name,
    { type: "url" in server ? "http" : "stdio", ...server },
  ]);
  return Object.fromEntries(typed);
}

export function systemPrompt(launch: Launch): string {
  return systemPromptFor(launch, [["CLAUDE.md", "AGENTS.md"], [".claude/CLAUDE.md"], ["CLAUDE.local.md"]]);
}

/** The schema is spelled out here too, since Claude silently drops its output tool if it can't compile one. */
function instructions(launch: Launch): string {
  const { outputSchema } = launch;
  const format =
    outputSchema &&
    `Give your final answer through the ${OUTPUT_TOOL} tool if you have it, and otherwise as JSON alone. ` +
      `It must match this JSON Schema: ${JSON.stringify(outputSchema)}`;
  return [systemPrompt(launch), format].filter(Boolean).join("\n\n");
}

/**
 * The schema for Claude's output tool, if it can take one. A tool's input must be an object, and Claude knows no
 * `$schema` later than draft 7 and validates `nullable` wrongly.
 */
function toolSchema({ outputSchema }: Launch): object | undefined {
  const suits = outputSchema?.type === "object" && !JSON.stringify(outputSchema).includes('"nullable":true');
  return suits ? { ...outputSchema, $schema: undefined } : undefined;
}

const effortSchema = z.object({ applied: z.object({ model: z.string(), effort: z.unknown() }) });

const boundsSchema = z.object({
  applied: z.object({ outsideFileToolWritesBlocked: z.boolean().optional() }),
  effective: z.object({
    permissions: z.object({ deny: z.array(z.string()) }),
    sandbox: z
      .object({
        enabled: z.boolean(),
        failIfUnavailable: z.boolean(),
        allowUnsandboxedCommands: z.boolean(),
        excludedCommands: z.array(z.string()),
        filesystem: z.object({ disabled: z.boolean() }),
        credentials: z.object({ envVars: z.array(z.object({ name: z.string() })) }),
      })
      .partial()
      .default({}),
  }),
});

/** Whether the launch has settings that Claude might silently ignore. */
export function needsConfirming({ effort, bounds }: Launch): boolean {
  return effort !== null || bounds !== null;
}

/** Checks the reply to `get_settings`, since Claude silently ignores a setting that is unknown or overruled. */
export function settingsFailure(launch: Launch, reply: Reply | null): Failure | null {
  const { effort, bounds, permissions } = launch;
  const missing = bounds && unappliedBound(launch, bounds, reply);
  if (missing) {
    return failure("unsupported", `claude didn't confirm ${missing}, so it can't be held to ${permissions}.`, {
      hint: "Install a version that `orcr providers claude` lists as tested, and check your organisation's managed settings.",
    });
  }
  const applied = effortSchema.safeParse(reply?.response).data?.applied;
  if (effort === null || !applied || applied.effort === effort) return null;
  return failure("unsupported", `claude's model ${applied.model} has no effort "${effort}".`, {
    hint: "`orcr providers claude` lists the efforts of each model.",
  });
}

/** Whether the reply to `get_settings` shows a sandbox with no excluded commands. */
export function sandboxesEveryCommand(reply: Reply | null): boolean {
  const sandbox = boundsSchema.safeParse(reply?.response).data?.effective.sandbox;
  return sandbox?.enabled === true && !sandbox.excludedCommands?.length;
}

function unappliedBound({ permissions }: Launch, bounds: Bounds, reply: Reply | null): string | null {
  const settings = boundsSchema.safeParse(reply?.response).data;
  if (!settings || !hiddenRules(bounds).every((rule) => settings.effective.permissions.deny.includes(rule)))
    return "the rules that hide credentials";
  const isStrict = permissions === "workspace";
  if (isStrict && !settings.applied.outsideFileToolWritesBlocked) return "the limit on its file tools";
  if (!mayEdit(permissions) || !bounds.sandboxed) return null;
  const { enabled, failIfUnavailable, allowUnsandboxedCommands, filesystem, credentials } = settings.effective.sandbox;
  const withholds = bounds.withheld.every((name) => credentials?.envVars.some((one) => one.name === name));
  const isConfined = enabled && failIfUnavailable && filesystem?.disabled === false && withholds;
  return isConfined && !(isStrict && allowUnsandboxedCommands !== false) ? null : "its sandbox";
}
