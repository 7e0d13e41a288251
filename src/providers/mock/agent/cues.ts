import { RE2JS } from "re2js";
import { z } from "zod/v3";
import { clip } from "../../../contract/clip.js";
import { messageOf, OrcrError } from "../../../contract/errors.js";
import { LIMITS } from "../../../contract/limits.js";
import { describeIssue } from "../../../contract/zod.js";
import { isSpecialFile } from "../../../os/files.js";
import { parseJsonc } from "../../../os/json/jsonc.js";
import { readTextFile } from "../../../os/text.js";

// The file that ORCR_MOCK_SCRIPT names. Each of its entries is a cue: a pattern for prompts, and the mock's reply.

interface Cue {
  pattern: RE2JS;
  reply: string;
}

const SHOWN_CHARS = 200;
const FORMAT_HINT = 'Write it as a JSON list, such as [{"match": "Review", "reply": "@say Looks good."}].';
const entrySchema = z.object({ match: z.string(), reply: z.string() }).strict();

/** The reply of the first entry that matches somewhere in the prompt. */
export async function replyTo(prompt: string, file: string): Promise<string> {
  const cue = (await readCues(file)).find(({ pattern }) => pattern.matcher(prompt).find());
  if (cue) return cue.reply;
  const start = JSON.stringify(clip(prompt, SHOWN_CHARS));
  throw new OrcrError("agent_failed", `No entry of the mock script ${file} matches the prompt ${start}.`, {
    hint: 'Add an entry for it. A last one with "match": "" takes every other prompt.',
    details: { mock_script: file },
  });
}

export async function readCues(file: string): Promise<Cue[]> {
  const name = `the mock script ${file}`;
  const refusal = (problem: string, hint: string, entry?: number): OrcrError =>
    new OrcrError("invalid_input", `Can't use ${name}: ${problem}.`, { hint, details: { mock_script: file, entry } });
  if (isSpecialFile(file))
    throw refusal("it is not a regular file", "Save it in one, since it is read again for each prompt.");
  const entries = parseJsonc(await readTextFile(file, { name, maxBytes: LIMITS.settings_file_bytes }), { name });
  if (!Array.isArray(entries)) throw refusal(entries === undefined ? "it is empty" : "it is not a list", FORMAT_HINT);
  return entries.map((given, index) => {
    const entry = index + 1;
    const parsed = entrySchema.safeParse(given);
    if (!parsed.success) {
      const issue = parsed.error.issues[0] as z.ZodIssue;
      throw refusal([`entry ${entry}`, ...issue.path, describeIssue(issue)].join(": "), FORMAT_HINT, entry);
    }
    try {
      // RE2 takes time in proportion to the prompt, whatever the pattern.
      return { pattern: RE2JS.compile(parsed.data.match), reply: parsed.data.reply };
    } catch (thrown) {
      const hint = "Use RE2's syntax, which has no lookaround and no backreferences. In JSON a literal ( is \\\\(.";
      throw refusal(`entry ${entry}: match: ${clip(messageOf(thrown), SHOWN_CHARS)}`, hint, entry);
    }
  });
}
