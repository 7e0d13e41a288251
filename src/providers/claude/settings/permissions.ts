import { z } from "zod/v3";
import type { ToolUse } from "../../../contract/session.js";
import type { Permissions, PortableTool } from "../../../contract/vocabulary.js";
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

type Rights = Pick<Launch, "permissions" | "allowedTools" | "mcpServers" | "loadsProject">;

const editSchema = z.object({ file_path: z.string(), notebook_path: z.string() }).partial();

/** The file that a call would edit, as the model wrote it. */
export function editedFile({ tool, input }: ToolUse): string | undefined {
  const edit = NATIVE_TOOLS.edit.includes(tool) ? editSchema.safeParse(input).data : undefined;
  return edit?.file_path ?? edit?.notebook_path;
}

export function isReadOnly(permissions: Permissions): boolean {
  return permissions === "plan" || permissions === "read_only";
}

/** The flags that give Claude these rights, together with `boundsSettings`. */
export function permissionArgs(rights: Rights): string[] {
  const named = namedTools(rights);
  const readOnly = isReadOnly(rights.permissions);
  const args = [`--permission-mode=${MODES[rights.permissions]}`];
  if (!rights.loadsProject) args.push("--setting-sources=user");

  // A tool that isn't offered can't run, whatever a settings file allows.
  let offered = named?.filter((name) => !isMcp(name));
  if (readOnly) offered = READING_TOOLS.filter((name) => named?.includes(name) ?? true);
  if (offered) args.push(`--tools=${[...offered, QUESTION_TOOL].join(",")}`);

  // WebFetch can reach any host, so it needs approval unless it was asked for.
  const reading = READING_TOOLS.filter((name) => name !== "WebFetch" || named?.includes(name));
  args.push(`--allowedTools=${[...reading, ...approvedMcp(rights)].join(",")}`);

  return readOnly && !named?.some(isMcp) ? [...args, "--strict-mcp-config"] : args;
}

/** Whether the tool, or the whole of its server, was given to the agent by name. */
export function isApprovedMcp(rights: Rights, tool: string, server: string): boolean {
  return approvedMcp(rights).some((name) => name === tool || name === serverRule(server));
}

function approvedMcp(rights: Rights): string[] {
  return [...Object.keys(rights.mcpServers).map(serverRule), ...(namedTools(rights) ?? []).filter(isMcp)];
}

function namedTools({ allowedTools }: Rights): string[] | undefined {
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
