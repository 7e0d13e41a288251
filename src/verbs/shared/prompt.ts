import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { LIMITS } from "../../contract/limits.js";
import { text } from "./inputs.js";
import { readUserText } from "./user-files.js";
import type { Context, Input } from "./verb.js";

export const promptInput = {
  prompt: z.string().optional().describe("The text, which may also be the last argument. - reads it from stdin."),
  promptFile: text.optional().describe("Read the text from this file."),
};

export async function readPrompt(input: Input<typeof promptInput>, context: Context): Promise<string> {
  const prompt = await readOptionalPrompt(input, context);
  if (prompt !== null) return prompt;
  throw new OrcrError("usage", "No prompt was given.", {
    hint: "Give it as the last argument, with -p TEXT or --prompt-file FILE, or on stdin with -p -.",
  });
}

export async function readOptionalPrompt(
  { prompt, promptFile }: Input<typeof promptInput>,
  context: Context,
): Promise<string | null> {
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
