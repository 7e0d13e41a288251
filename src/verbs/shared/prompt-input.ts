import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { text } from "./inputs.js";
import { requireOneStdinReader } from "./stdin.js";
import { readUserText } from "./user-files.js";
import type { Context, Input } from "./verb.js";

// The flags that give a prompt, and reading it from them.

export const promptInput = {
  prompt: z.string().optional().describe("The text, which may also be the last argument. - reads it from stdin."),
  promptFile: text.optional().describe("Read the text from this file."),
  context: z.array(text).optional().describe("Add this file's text after the prompt, as material. - reads stdin."),
  withChanges: z
    .array(text)
    .optional()
    .describe("Add the patch of this agent's work, or of each that a pattern matches."),
};

export async function readPrompt(input: Input<typeof promptInput>, context: Context): Promise<string> {
  const text = await readBarePrompt(input, context);
  return text + (await readAppendix(input, text, context));
}

/** The prompt without its appendix. */
export async function readBarePrompt(input: Input<typeof promptInput>, context: Context): Promise<string> {
  const prompt = await readOptionalText(input, context);
  if (prompt !== null) return prompt;
  throw new OrcrError("usage", "No prompt was given.", {
    hint: "Give it as the last argument, with -p TEXT or --prompt-file FILE, or on stdin with -p -.",
  });
}

export async function readOptionalPrompt(input: Input<typeof promptInput>, context: Context): Promise<string | null> {
  const text = await readOptionalText(input, context);
  return text && text + (await readAppendix(input, text, context));
}

/** What `--context` and `--with-changes` add to a prompt. */
export async function readAppendix(
  { context: files, withChanges }: Input<typeof promptInput>,
  text: string,
  context: Context,
): Promise<string> {
  const room = LIMITS.prompt_bytes - Buffer.byteLength(text);
  const material = files ? await (await import("./material.js")).describeMaterial(files, room, context) : "";
  if (!withChanges) return material;
  const { describeChanges } = await import("../../services/changes/prompt.js");
  return material + (await describeChanges(await context.connect(), withChanges, room - Buffer.byteLength(material)));
}

async function readOptionalText(input: Input<typeof promptInput>, context: Context): Promise<string | null> {
  const { prompt, promptFile } = input;
  if (context.terminal) requireOneStdinReader(input);
  if ((prompt ?? promptFile) === undefined && (input.context ?? input.withChanges)) {
    throw new OrcrError("usage", `${input.context ? "--context" : "--with-changes"} needs a prompt.`, {
      hint: `Say what is to be done with the ${input.context ? "material" : "patch"}.`,
    });
  }
  if (prompt !== undefined && promptFile !== undefined) {
    throw new OrcrError("usage", "The prompt was given twice.", { hint: "Give the text or --prompt-file, not both." });
  }
  const file = promptFile ?? (prompt === "-" && context.terminal ? prompt : undefined);
  const read = file === undefined ? prompt : await readUserText(file, "the prompt", LIMITS.prompt_bytes, context);
  if (read === undefined) return null;
  if (read.trim() === "")
    throw new OrcrError("invalid_input", "The prompt is empty.", { hint: "Say what the agent is to do." });
  if (Buffer.byteLength(read) <= LIMITS.prompt_bytes) return read;
  throw new OrcrError("invalid_input", `The prompt is over ${LIMITS.prompt_bytes} bytes.`, {
    hint: "Put the material in a file, and name that in the prompt.",
  });
}
