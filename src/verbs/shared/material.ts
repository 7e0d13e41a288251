import { OrcrError } from "../../contract/errors.js";
import { fenced } from "../../contract/fence.js";
import { LIMITS } from "../../contract/limits.js";
import { readUserText } from "./user-files.js";
import type { Context } from "./verb.js";

/** The files of `--context`, each in a block under its name, to follow a prompt. `room` is in bytes. */
export async function describeMaterial(files: string[], room: number, context: Context): Promise<string> {
  let blocks = "";
  let hasText = files.length === 0;
  for (const file of files) {
    const text = await readMaterial(file, context);
    // In quotes, a name can't pass for more of the prompt.
    const source = file === "-" ? "stdin" : JSON.stringify(file);
    const isEmpty = text.trim() === "";
    hasText ||= !isEmpty;
    if (isEmpty && files.length > 1) context.warn(`The context from ${source} is empty, and the prompt says so.`);
    if (text.includes("\ufffd"))
      context.warn(
        `The context from ${source} has bytes that are not UTF-8, or marks of such. The agent sees each as \ufffd.`,
      );
    blocks += `\n\nThe context from ${source}${isEmpty ? " is empty." : `:\n${fenced(text)}`}`;
    if (Buffer.byteLength(blocks) <= room) continue;
    throw new OrcrError(
      "invalid_input",
      `With the context from ${source}, the prompt is over ${LIMITS.prompt_bytes} bytes.`,
      {
        hint: "Give less, or name the file in the prompt, so that the agent reads what it needs.",
        details: { max_bytes: LIMITS.prompt_bytes },
      },
    );
  }
  if (hasText) return blocks;
  // A `git diff` that failed looks the same, and a review of nothing would pass.
  throw new OrcrError("invalid_input", "The context is empty, so nothing was started.", {
    hint: "Check the command that made it. If there may be nothing to add, leave --context out then.",
  });
}

async function readMaterial(file: string, context: Context): Promise<string> {
  if (file === "-" && !context.terminal) {
    throw new OrcrError("usage", "Only a command line can take its context from stdin.", {
      hint: "Name a file, or put the text in the prompt.",
    });
  }
  // A diff or a log often has a few bytes in another encoding.
  const text = await readUserText(file, "the context", LIMITS.prompt_bytes, context, { lossy: true });
  if (!text.includes("\0")) return text;
  throw new OrcrError(
    "invalid_input",
    `The context from ${file === "-" ? "stdin" : file} has NUL bytes, so it is not text.`,
    {
      hint: "Save text as UTF-8, and give a picture with --image. For any other file, name its path in the prompt.",
    },
  );
}
