import { join } from "node:path";

/** Set by the loader: the directory of the built files. */
declare const ORCR_DIST: string;

export function distPath(file: string): string {
  return join(ORCR_DIST, file);
}

/** The argv that runs one of orcr's programs. Each `main.ts` is one, named after its folder; the CLI is `orcr`. */
export function ownProgram(name: string): string[] {
  return [process.execPath, distPath(`${name}.cjs`)];
}

/** Set by the build, from package.json. */
declare const ORCR_VERSION: string;

export function orcrVersion(): string {
  return ORCR_VERSION;
}
