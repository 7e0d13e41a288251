import { z } from "zod/v3";
import { hostSchema } from "../../contract/access.js";
import { type ErrorCode, OrcrError } from "../../contract/errors.js";
import { GC_MODES, HOSTS, PERMISSIONS, SURFACES } from "../../contract/vocabulary.js";
import { PANE_HOSTS } from "../../hosts/registry.js";
import type { AgentRequest } from "../../services/start/request.js";
import { commaList, count, dollars, text, toggle } from "./inputs.js";
import { jsonArgument } from "./json-argument.js";
import type { Context, Input } from "./verb.js";

const AUTOMATIC_HOSTS = PANE_HOSTS.flatMap(({ name, automatic }) => (automatic ? name : []));

/** What widens an agent below `bypass`. */
export const accessInput = {
  addDir: z.array(text).optional().describe("Let it write this folder too."),
  network: toggle.describe("Let it reach any host."),
  allowHost: commaList(hostSchema)
    .optional()
    .describe("Let it reach just this host, such as example.com or *.example.com."),
  trustProject: toggle.describe(
    "Load the project's own hooks, MCP servers and profiles, which run outside the sandbox.",
  ),
};

/** What every verb that starts an agent takes. */
export const agentInput = {
  name: text.optional().describe("Its name, beside the caller. With no name or path, one is made up."),
  path: text.optional().describe("Its path, such as review/auth. {rand} becomes 5 random characters."),
  agent: text
    .optional()
    .describe("The provider. Default: the profile's, the parent's, config's, or the first installed."),
  cwd: text.optional().describe("Where it works. Default: here."),
  host: z
    .enum(["auto", ...HOSTS])
    .optional()
    .describe(`Where it runs. auto is ${AUTOMATIC_HOSTS.join(" or ")} if installed, else headless.`),
  model: text.optional().describe("The provider's name for a model."),
  effort: text.optional().describe("The provider's name for a reasoning effort."),
  profile: text
    .optional()
    .describe(
      "A role: explore or reviewer (they only read and search), edit, tester, or one from config. A denied call fails the turn.",
    ),
  permissions: z
    .enum(PERMISSIONS)
    .optional()
    .describe("What it may do. Default: its parent's, else workspace: edit and run commands in its cwd, sandboxed."),
  ...accessInput,
  persona: text.optional().describe("Instructions that it gets before any prompt."),
  allowedTools: commaList(text)
    .optional()
    .describe("Only these tools: read, search, edit, shell, web, or a tool's own name."),
  maxIterations: count.optional().describe("End a turn that needs more model requests than this."),
  maxTokens: count.optional().describe("End a turn that uses more tokens than this."),
  maxBudgetUsd: dollars
    .optional()
    .describe(
      "End turns once it and its descendants have cost this much. Needs a cost: the provider's, or prices in config.",
    ),
  gc: z
    .enum(GC_MODES)
    .optional()
    .describe("When it ends: auto after idling, immediate after a completed turn, or never."),
  keepProcesses: toggle.describe(
    "Under bypass: leave what it starts, such as a dev server, running until it ends. --gc then defaults to auto.",
  ),
  label: text.max(200).optional().describe("A title for people."),
  surface: z.enum(SURFACES).optional().describe("task makes a named thread that the provider's other clients list."),
  detach: toggle.describe("Let it outlive the agent or run that starts it."),
  worktree: toggle.describe(
    "Give it a git worktree and branch of its own, from HEAD. orcr neither commits nor merges.",
  ),
  mcpConfig: jsonArgument.optional().describe('A file of {"mcpServers": {…}} to add, for it and its descendants.'),
};

/** Why an agent may not start. */
export const START_ERRORS: ErrorCode[] = [
  "path_in_use",
  "key_conflict",
  "integration_missing",
  "host_unavailable",
  "protocol_mismatch",
  "unsupported",
  "limit_exceeded",
  "invalid_state",
  "not_found",
];

/** For a verb whose agents are there for one answer. */
export function endingWithTurn<Given extends Input<typeof agentInput>>(input: Given): Given {
  return { ...input, gc: input.gc ?? (input.keepProcesses ? "auto" : "immediate") };
}

export async function agentRequest(
  { mcpConfig, ...input }: Input<typeof agentInput> & { timeout?: number },
  context: Context,
): Promise<AgentRequest> {
  if (input.surface === "task" && input.label === undefined) {
    throw new OrcrError("usage", "--surface task needs --label.", {
      hint: "The label is the name that other clients show.",
    });
  }
  if (mcpConfig === undefined) return input;
  const { readMcpConfig } = await import("./mcp-config.js");
  return { ...input, mcpServers: await readMcpConfig(mcpConfig, context) };
}
