import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { type TranscriptMessage, transcriptMessage } from "../../contract/transcript.js";
import { namesIn } from "../../os/files.js";
import { Tail } from "../../os/streams/tail.js";
import { onlyTranscript, type Transcript, type TranscriptSource } from "../shared/provider.js";
import { contentSchema, OUTPUT_TOOL, tokensSchema, usageOf } from "./protocol/content.js";
import { claudeHome, RETENTION } from "./settings/home.js";
import { asWritten } from "./tui/pasting.js";

const recordSchema = z.object({
  type: z.enum(["user", "assistant"]),
  timestamp: z.string().datetime().nullable().catch(null),
  isMeta: z.boolean().optional(),
  isSidechain: z.boolean().optional(),
  message: z.object({ id: z.string().nullish(), content: contentSchema, usage: tokensSchema.nullish() }),
});
type TranscriptRecord = z.infer<typeof recordSchema>;

/** A message that joined a running turn is kept as an attachment. */
const joinedSchema = z
  .object({
    timestamp: recordSchema.shape.timestamp,
    attachment: z.object({ type: z.literal("queued_command"), prompt: contentSchema }),
  })
  .transform(
    ({ timestamp, attachment }): TranscriptRecord => ({
      type: "user",
      timestamp,
      message: { content: attachment.prompt },
    }),
  );

/** Reads one file in Claude's format, which has a record for each block of a reply, all with the reply's id. */
export function claudeTranscript(path: string): Transcript {
  const file = new Tail(path);
  let replyId: string | null | undefined;

  async function* read(): AsyncGenerator<TranscriptMessage> {
    let reply: TranscriptMessage | null = null;
    for await (const line of file.records()) {
      const record = recordSchema.safeParse(line).data ?? joinedSchema.safeParse(line).data;
      if (!record || record.isMeta || record.isSidechain) continue;
      const { id, content, usage } = record.message;
      const continues = Boolean(id) && id === replyId;
      const output = content.find((block) => block.type === "tool_use" && block.name === OUTPUT_TOOL);
      if (reply && (!continues || output)) {
        yield reply;
        reply = null;
      }
      if (record.type === "user") {
        yield* userMessages(record);
        continue;
      }
      replyId = id;
      // Each record of a reply repeats the whole reply's usage.
      reply ??= transcriptMessage("assistant", {
        at: record.timestamp,
        usage: usage && !continues ? usageOf(usage) : null,
      });
      extendReply(reply, record);
    }
    if (reply) yield reply;
  }
  return { path, read };
}

function extendReply(reply: TranscriptMessage, { message }: TranscriptRecord): void {
  for (const block of message.content) {
    if (block.type === "text") reply.text += block.text;
    if (block.type !== "tool_use") continue;
    reply.tool_calls.push({ id: block.id, name: block.name, input: block.input });
    if (block.name === OUTPUT_TOOL) reply.text = JSON.stringify(block.input);
  }
}

function* userMessages({ timestamp: at, message }: TranscriptRecord): Generator<TranscriptMessage> {
  for (const block of message.content) {
    if (block.type === "text") yield transcriptMessage("user", { at, text: asWritten(block.text) });
    if (block.type !== "tool_result") continue;
    yield transcriptMessage("tool", { at, text: block.content, tool_call_id: block.tool_use_id });
  }
}

const datedSchema = z.object({ timestamp: z.string() });

/** Looks in every project's folder: Claude names those after the cwd, but by a rule that is lossy and has changed. */
export async function findTranscript(source: TranscriptSource): Promise<Transcript> {
  const { sessionId, startedAt } = source;
  const projects = join(claudeHome(source), "projects");
  const candidates: string[] = [];
  for (const folder of namesIn(projects).sort()) {
    const path = join(projects, folder, `${sessionId}.jsonl`);
    if (existsSync(path) && (await hasRecordSince(path, startedAt))) candidates.push(path);
  }
  return claudeTranscript(onlyTranscript(candidates, projects, sessionId, RETENTION));
}

async function hasRecordSince(path: string, epochMs: number): Promise<boolean> {
  for await (const line of new Tail(path).records()) {
    if (Date.parse(datedSchema.safeParse(line).data?.timestamp ?? "") >= epochMs) return true;
  }
  return false;
}
