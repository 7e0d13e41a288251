import { parse } from "dotenv";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { isSpecialFile } from "../../os/files.js";
import { readTextFile } from "../../os/text.js";
import { OWN_VARIABLES } from "../../sessions/environment.js";

const BLANK_OR_COMMENT = /^\s*(#|$)/;
const CLOSING_QUOTE = /["'`]\s*(#.*)?$/;

/** Reads a dotenv file. It can't set the variables that say who a run is. */
export async function readEnvFile(path: string): Promise<Environment> {
  if (isSpecialFile(path)) {
    throw new OrcrError("invalid_input", `The env file ${path} is not a regular file.`, {
      hint: "Each run reads it afresh, so save it to a file first.",
    });
  }
  const text = await readTextFile(path, { name: `the env file ${path}`, maxBytes: LIMITS.settings_file_bytes });
  if (text.includes("\0")) {
    throw new OrcrError("invalid_input", `The env file ${path} has a NUL character, which no variable can hold.`, {
      hint: "Take it out, and save the file as UTF-8.",
    });
  }
  const variables = parse(text);
  const stray = firstStrayLine(text, variables);
  if (stray === null) return filterEnvironment(variables, (name) => !OWN_VARIABLES.includes(name));
  // The line may hold a secret, so it is not quoted.
  throw new OrcrError("invalid_input", `Line ${stray} of the env file ${path} sets no variable.`, {
    hint: "Write it as NAME=value, or start it with #.",
    details: { line: stray },
  });
}

/** dotenv silently skips a line that it can't read, and a run would then lack that variable. */
function firstStrayLine(text: string, variables: Record<string, string>): number | null {
  const continuations = new Set(Object.values(variables).flatMap((value) => value.split("\n").slice(1)));
  const isRead = (line: string): boolean =>
    BLANK_OR_COMMENT.test(line) ||
    continuations.has(line) ||
    continuations.has(line.replace(CLOSING_QUOTE, "")) ||
    Object.keys(parse(line)).length > 0;
  return text.split(/\r\n?|\n/).findIndex((line) => !isRead(line)) + 1 || null;
}
