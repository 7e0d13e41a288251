import { OrcrError } from "../../contract/errors.js";
import { flagOf } from "./parameters.js";

/** The inputs that name a file, on the verbs that take a prompt. */
export const FILE_KEYS = ["promptFile", "context", "items", "schema", "mcpConfig", "answers", "image"];
const STDIN_NAMES: unknown[] = ["-", "/dev/stdin", "/dev/fd/0"];

/** The flags of a command line that read stdin, once for each time that they would. */
export function stdinReaders(input: Record<string, unknown>): string[] {
  const files = FILE_KEYS.flatMap((key) =>
    [input[key]].flat().flatMap((file) => (STDIN_NAMES.includes(file) ? key : [])),
  );
  return [...(input.prompt === "-" ? ["prompt"] : []), ...files].map(flagOf);
}

/** The second reader would find nothing left. */
export function requireOneStdinReader(input: Record<string, unknown>): void {
  const [one, other] = stdinReaders(input);
  if (other === undefined) return;
  const message = one === other ? `${one} names stdin twice.` : `${one} and ${other} can't both come from stdin.`;
  throw new OrcrError("usage", message, { hint: "Give one of them as a file." });
}
