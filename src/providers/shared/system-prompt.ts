import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { type InstructionFiles, projectInstructions } from "./project-instructions.js";
import type { Launch } from "./session.js";

/**
 * Tells the model how to start a process that outlives its turn. Some providers kill a command's process group when it
 * returns, and the command's pipes close with the provider.
 */
const KEEP_PROCESSES =
  "A process that you leave running, such as a server, is kept after your answer. " +
  "Start it so: bash -c 'set -m; nohup COMMAND >LOG 2>&1 &'";

/** What orcr adds to a provider's system prompt. `files` names the instruction files that it reads in a project. */
export function systemPromptFor(launch: Launch, files: InstructionFiles): string {
  const project = launch.loadsProject ? [] : projectInstructions(launch, files);
  return [launch.persona, describeBounds(launch), launch.keepsProcesses && KEEP_PROCESSES, ...project]
    .filter(Boolean)
    .join("\n\n");
}

/** Explains the bounds to the model, which would otherwise take "Read-only file system" for a fault. */
export function describeBounds({ permissions, bounds }: Pick<Launch, "permissions" | "bounds">): string {
  if (!bounds || !mayEdit(permissions)) return "";
  const hosts = bounds.allow_hosts.length > 0 ? `only ${bounds.allow_hosts.join(", ")}` : "no host";
  return [
    `You can write only in ${bounds.writable.filter((path) => path !== bounds.shellEnv[CHANNEL_VARIABLE]).join(", ")}.`,
    "The git directory and agents' settings are read-only, so your caller commits for you.",
    bounds.sandboxed && "An empty folder may stand in for a missing setting, such as .mcp.json: leave it be.",
    "Credentials are hidden.",
    !bounds.network && `You can reach ${hosts}, besides servers that you start yourself.`,
    bounds.sandboxed && "No command can use a Unix socket, so run `node --import tsx` in place of `tsx`.",
    !bounds.sandboxed && "There is no sandbox here, so no command runs unapproved.",
    permissions === "edit"
      ? "Anything more needs approval."
      : "Anything more is refused: don't work around that, but say in your answer what you needed.",
  ]
    .filter(Boolean)
    .join(" ");
}
