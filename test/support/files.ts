import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

/** The files at any depth, relative to the folder. */
export function filesIn(folder: string) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return paths.filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile());
}
