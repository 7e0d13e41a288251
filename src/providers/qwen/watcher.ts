import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { namesIn } from "../../os/files.js";
import { readJsonFile } from "../../os/json/json.js";
import { optionalCount } from "../acp/adapter.js";
import { CUT_SHORT, causeOf, endingOfApiError, imagesUnsupported } from "../acp/endings.js";
import type { TurnWatcher, WatchedTurn } from "../acp/watcher.js";

// Over the protocol Qwen Code says `end_turn` for a reply that was cut or filtered, streams abandoned attempts as if they
// were answers, and waits out a limit for most of an hour in silence. Its log of model requests has all of that, in
// OpenAI's format whatever the API.

export function logFolder(folder: string): string {
  return join(folder, "requests");
}

const partSchema = z.object({ type: z.string(), text: z.string().optional() });
const messageSchema = z.object({ content: z.union([z.string(), z.array(partSchema)]).catch("") });
const entrySchema = z.object({
  request: z.object({ model: z.string(), messages: z.array(messageSchema) }),
  response: z
    .object({
      choices: z.array(
        z.object({
          message: messageSchema.extend({ tool_calls: z.array(z.unknown()).nullish() }),
          finish_reason: z.string().nullish(),
        }),
      ),
      usage: z
        .object({
          prompt_tokens: optionalCount,
          completion_tokens: optionalCount,
          prompt_tokens_details: z.object({ cached_tokens: optionalCount }).nullish(),
        })
        .nullish(),
    })
    .nullish(),
  error: z.object({ message: z.string() }).nullish(),
  context: z.object({ promptId: z.string() }).catch({ promptId: "" }),
});
type Entry = z.infer<typeof entrySchema>;
type LoggedMessage = z.infer<typeof messageSchema>;

/** The errors that it would go on retrying, after its SDK's own retries. */
const WAITED_OUT = /^(429|503)\b/;
/** Its prompts to the model to go on from where a reply was cut. */
const GO_ON = /^(Output token limit hit|The connection dropped mid-response)\. /;

export function watch({ name, folder, sessionId, message, delivered, used, stop }: WatchedTurn): TurnWatcher {
  /** The turn's latest request, leaving aside those for a title or a summary. */
  let last: Entry | undefined;
  return {
    poll() {
      for (const entry of takeEntries(logFolder(folder))) {
        const { request, response, context } = entry;
        if (response?.usage) {
          const { prompt_tokens, prompt_tokens_details: details, completion_tokens } = response.usage;
          const cached_input_tokens = details?.cached_tokens ?? 0;
          used({ input_tokens: prompt_tokens, cached_input_tokens, output_tokens: completion_tokens });
        }
        if (!context.promptId.startsWith(`${sessionId}########`)) continue;
        // It saves a prompt before its first request, and keeps it whatever becomes of that.
        delivered();
        if (!last && imagesIn(request.messages.at(-1)) < message.images.length)
          stop(imagesUnsupported(name, request.model));
        last = entry;
      }
      if (last?.error && WAITED_OUT.test(last.error.message)) stop(endingOfApiError(name, last.error));
    },

    explain(error) {
      // It has the same words for every 429.
      if (error.status === 429 && last?.error) return { ...error, message: last.error.message };
      return causeOf(error) === "other" && /stream ended without a finish reason/i.test(error.message)
        ? { ...error, cause: "transient" }
        : error;
    },

    corrections: ({ model }) => ({
      text: last && answerOf(last),
      stopReason: last || !message.raw ? stopReasonOf(last) : undefined,
      model: last?.request.model ?? model,
    }),
  };
}

/** Reads the files that are whole, oldest first, and deletes them, since each holds all of the conversation. */
function takeEntries(folder: string): Entry[] {
  const entries: Entry[] = [];
  for (const name of namesIn(folder).sort()) {
    const logged = readJsonFile(join(folder, name));
    if (logged === undefined) continue;
    rmSync(join(folder, name));
    const entry = entrySchema.safeParse(logged).data;
    if (entry) entries.push(entry);
  }
  return entries;
}

/** Undefined if the turn's last request got a whole answer. */
function stopReasonOf(last: Entry | undefined): string | undefined {
  const choice = last?.response?.choices[0];
  const cut = CUT_SHORT.find((reason) => reason === choice?.finish_reason);
  return cut ?? (!choice || choice.message.tool_calls?.length ? "unfinished" : undefined);
}

/** The last reply, after the pieces that it goes on from. Undefined if it has no text. */
function answerOf({ request: { messages }, response }: Entry): string | undefined {
  let text = textOf(response?.choices[0]?.message);
  for (let at = messages.length - 1; GO_ON.test(textOf(messages[at])); at -= 2) text = textOf(messages[at - 1]) + text;
  return text.trim() === "" ? undefined : text;
}

function textOf({ content }: LoggedMessage = { content: "" }): string {
  return typeof content === "string" ? content : content.map((part) => part.text ?? "").join("");
}

function imagesIn({ content }: LoggedMessage = { content: "" }): number {
  return typeof content === "string" ? 0 : content.filter((part) => part.type === "image_url").length;
}
