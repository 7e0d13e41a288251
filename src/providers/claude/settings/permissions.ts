import { z } from "zod/v3";
import type { ToolUse } from "../../../contract/session.js";
import { mayWrite, type Permissions, type PortableTool } from "../../../contract/vocabulary.js";
import type { Launch } from "../../shared/session.js";

export const QUESTION_TOOL = "AskUserQuestion";

export const NATIVE_TOOLS: Record<PortableTool, string[]> = {
  read: ["Read"],
  search: ["Grep", "Glob"],
  edit: ["Edit", "Write", "NotebookEdit"],
  shell: ["Bash", "Monitor", "TaskStop"],
  web: ["WebSearch", "WebFetch"],
};
const READING_TOOLS = [...NATIVE_TOOLS.read, ...NATIVE_TOOLS.search, ...NATIVE_TOOLS.web];

/** Claude's own `plan` and `dontAsk` modes are not read-only, since both obey the user's allow rules. */
export const MODES: Record<Permissions, string> = {
  plan: "default",
  read_only: "default",
  workspace: "acceptEdits",
  edit: "acceptEdits",
  bypass: "bypassPermissions",
};

const editSchema = z.object({ file_path: z.string(), notebook_path: z.string() }).partial();

/** The file that a call would edit, as the model wrote it. */
export function editedFile({ tool, input }: ToolUse): string | undefined {
  const edit = NATIVE_TOOLS.edit.includes(tool) ? editSchema.safeParse(input).data : undefined;
  return edit?.file_path ?? edit?.notebook_path;
}

/** The flags that give Claude the launch's permissions, together with `boundsSettings`. */
export function permissionArgs(launch: Launch): string[] {
  const named = namedTools(launch);
  const readOnly = !mayWrite(launch.permissions);
  const args = [`--permission-mode=${MODES[launch.permissions]}`];
  if (!launch.loadsProject) args.push("--setting-sources=user");

  // A tool that isn't offered can't run, whatever a settings file allows.
  let offered = named?.filter((name) => !isMcp(name));
  if (readOnly) offered = READING_TOOLS.filter((name) => named?.includes(name) ?? true);
  if (offered) args.push(`--tools=${[...offered, QUESTION_TOOL].join(",")}`);

  // WebFetch can reach any host, so it needs approval unless it was asked for.
  const reading = READING_TOOLS.filter((name) => name !== "WebFetch" || named?.includes(name));
  args.push(`--allowedTools=${[...reading, ...approvedMcp(launch)].join(",")}`);

  return readOnly && !named?.some(isMcp) ? [...args, "--strict-mcp-config"] : args;
}

/** Whether the tool, or the whole of its server, was given to the agent by name. */
export function isApprovedMcp(launch: Launch, tool: string, server: string): boolean {
  return approvedMcp(launch).some((name) => name === tool || name === serverRule(server));
}

function approvedMcp(launch: Launch): string[] {
  return [...Object.keys(launch.mcpServers).map(serverRule), ...(namedTools(launch) ?? []).filter(isMcp)];
}

function namedTools({ allowedTools }: Launch): string[] | undefined {
  return allowedTools?.flatMap((name) =>
    Object.hasOwn(NATIVE_TOOLS, name) ? NATIVE_TOOLS[name as PortableTool] : name,
  );
}

function serverRule(server: string): string {
  return `mcp__${server.replace(/[^\w-]/g, "_")}`;
}

function isMcp(name: string): boolean {
  return name.startsWith("mcp__");
}
