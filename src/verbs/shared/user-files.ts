import { resolve } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { describeIssue } from "../../contract/zod.js";
import { text } from "./inputs.js";
import type { Context } from "./verb.js";

/** Reads a file that an argument names, or on a command line stdin for `-`. `what` is such as "the prompt". */
export async function readUserText(
  file: string,
  what: string,
  maxBytes: number,
  context: Context,
  { lossy = false } = {},
): Promise<string> {
  const { terminal, signal } = context;
  if (file === "-" && terminal) return terminal.readStdin({ name: `${what} on stdin`, maxBytes, signal, lossy });
  const read = context.readFile ?? (await import("../../os/text.js")).readTextFile;
  return read(userPath(file, context), { name: `${what} in ${file}`, maxBytes, signal, lossy });
}

export function userPath(path: string, context: Pick<Context, "cwd">): string {
  return path.startsWith("/") ? path : resolve(context.cwd(), path);
}

/** A JSON object, given as a file, as its text, or from a program as itself. */
export const jsonArgument = z.union([text, z.record(z.unknown())]);

export function namesFile(given: z.output<typeof jsonArgument>): given is string {
  return typeof given === "string" && !given.trimStart().startsWith("{");
}

export async function readJsonArgument<Schema extends z.ZodTypeAny>(
  flag: string,
  given: z.output<typeof jsonArgument>,
  schema: Schema,
  context: Context,
): Promise<z.output<Schema>> {
  let value: unknown = given;
  let name = flag;
  if (typeof given === "string") {
    const inline = !namesFile(given);
    if (!inline) name = `${flag} in ${given}`;
    const json = inline ? given : await readUserText(given, flag, LIMITS.settings_file_bytes, context);
    value = (await import("../../os/json/jsonc.js")).parseJsonc(json, { name });
    if (value === undefined) throw new OrcrError("invalid_input", `${name} is empty.`, { hint: schema.description });
    await requireExactConstants(json, name);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0] as z.ZodIssue;
  const place = [name, issue.path.join(".")].filter(Boolean).join(": ");
  throw new OrcrError("invalid_input", `${place}: ${describeIssue(issue)}.`, { hint: schema.description });
}

/** Refuses a `const` or `enum` number that parsing rounds, since a wrong answer would then match. Bounds may round. */
async function requireExactConstants(json: string, name: string): Promise<void> {
  const { findNumbers, wouldChange } = await import("../../os/json/numbers.js");
  const inexact = findNumbers(json, wouldChange).find(({ path }) => path.includes("const") || path.includes("enum"));
  if (!inexact) return;
  throw new OrcrError("invalid_input", `${name}: a double can't hold the number at ${inexact.path.join(".")}.`, {
    hint: "Write it as a string.",
  });
}
