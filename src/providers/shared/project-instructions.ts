import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { LIMITS } from "../../contract/limits.js";
import { isFile, isUnder, projectFolders, realPathOf } from "../../os/files.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { decodeText } from "../../os/text.js";
import { accessTo } from "./bounds.js";
import type { Launch } from "./session.js";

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
