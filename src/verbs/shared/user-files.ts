import { resolve } from "node:path";
import type { Context } from "./verb.js";

/** Reads a file that an argument names, or on a command line stdin for `-`. `what` is such as "the prompt". */
export async function readUserText(file: string, what: string, maxBytes: number, context: Context): Promise<string> {
  const { terminal, signal } = context;
  if (file === "-" && terminal) return terminal.readStdin({ name: `${what} on stdin`, maxBytes, signal });
  const read = context.readFile ?? (await import("../../os/text.js")).readTextFile;
  return read(userPath(file, context), { name: `${what} in ${file}`, maxBytes, signal });
}

export function userPath(path: string, context: Pick<Context, "cwd">): string {
  return path.startsWith("/") ? path : resolve(context.cwd(), path);
}
