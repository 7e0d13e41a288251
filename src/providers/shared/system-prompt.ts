import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LIMITS } from "../../contract/limits.js";
import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { mayEdit } from "../../contract/vocabulary.js";
import { isFile, isUnder, projectFolders, realPathOf } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { decodeText } from "../../os/text.js";
import { accessTo } from "./bounds.js";
import type { Launch } from "./session.js";

/**
 * Tells the model how to start a process that outlives its turn. Some providers kill a command's process group when it
 * returns, and the command's pipes close with the provider.
 */
const KEEP_PROCESSES =
  "A process that you leave running, such as a server, is kept after your answer. " +
  "Start it so: bash -c 'set -m; nohup COMMAND >LOG 2>&1 &'";

/** An agent that has orcr as MCP tools learns of it from those. */
const DELEGATING = "If you are asked to delegate to other agents, `orcr skill --format text` tells you how.";

/** What orcr adds to a provider's system prompt. `files` names the instruction files that it reads in a project. */
export function systemPromptFor(launch: Launch, files: InstructionFiles): string {
  const project = launch.loadsProject ? [] : projectInstructions(launch, files);
  const delegates = launch.bounds?.shellEnv[CHANNEL_VARIABLE] && (launch.allowedTools?.includes("shell") ?? true);
  return [
    launch.persona,
    describeBounds(launch),
    delegates && DELEGATING,
    launch.keepsProcesses && KEEP_PROCESSES,
    ...project,
  ]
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

/** The instruction files that a provider looks for in each folder. From each group it takes the first that exists. */
export type InstructionFiles = string[][];

/** An import in an instruction file, such as `@docs/style.md`. */
const IMPORT = /(?<=^|\s)@([\w./-]*\w)/g;

/**
 * Reads a project's instruction files, which a provider skips when it is told not to load the project's settings. The
 * project is untrusted, so a link or an import that leads out of it is not followed.
 */
export function projectInstructions({ cwd, bounds }: Launch, files: InstructionFiles): string[] {
  const folders = projectFolders(cwd);
  const isReadable = (path: string): boolean =>
    isUnder(path, folders[0] ?? cwd) && (!bounds || accessTo(bounds, path) !== "none") && isFile(path);
  const paths = new Set(
    folders.flatMap((folder) =>
      files.flatMap((names) => names.map((name) => realPathOf(join(folder, name))).find(isReadable) ?? []),
    ),
  );
  const parts: string[] = [];
  let room = LIMITS.instructions_bytes;
  for (const path of paths) {
    const size = ignoreErrors(() => statSync(path).size) ?? 0;
    const text = size <= room ? ignoreErrors(() => decodeText(readFileSync(path)).trim()) : undefined;
    if (text !== undefined) room -= size;
    parts.push(
      `The project's instructions in ${path}${text === undefined ? " were not loaded. Read them first." : `:\n\n${text}`}`,
    );
    const imported = [...(text ?? "").matchAll(IMPORT)].map(([, name = ""]) =>
      realPathOf(resolve(dirname(path), name)),
    );
    for (const file of imported.filter(isReadable)) paths.add(file);
  }
  return parts;
}
