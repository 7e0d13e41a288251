import { z } from "zod/v3";
import { type TranscriptMessage, transcriptMessage } from "../../contract/transcript.js";
import { Tail } from "../../os/streams/tail.js";
import { onlyTranscript, type Transcript, type TranscriptSource } from "../shared/provider.js";
import { allRolloutsOf, codexHome, readRolloutEntry } from "./protocol/rollout.js";

/** A fork holds no copy of its history: it points at its source, up to a record. */
const metaSchema = z.object({
  payload: z.object({
    timestamp: z.string(),
    history_base: z.object({ thread_id: z.string(), end_ordinal_exclusive: z.number() }).nullish(),
  }),
});
type Meta = z.infer<typeof metaSchema>["payload"];
const ordinalSchema = z.object({ ordinal: z.number() });

export async function openTranscript(source: TranscriptSource): Promise<Transcript> {
  const home = codexHome(source);
  const { path, meta } = await findRollout(home, source.sessionId, source.startedAt);
  const file = new Tail(path);
  const history = historyOf(home, meta, [source.sessionId]);
  return { path, read: () => messagesIn(history, file.records()) };
}

/** Joins what one model response said and called into a message, with the tokens that follow it in the file. */
async function* messagesIn(...files: AsyncIterable<unknown>[]): AsyncGenerator<TranscriptMessage> {
  let open: TranscriptMessage | null = null;
  for (const records of files) {
    for await (const record of records) {
      const entry = readRolloutEntry(record);
      if (!entry) continue;
      const { at } = entry;
      if (entry.type === "call") {
        open ??= transcriptMessage("assistant", { at });
        open.tool_calls.push({ id: entry.id, name: entry.name, input: entry.input });
        continue;
      }
      if (entry.type === "usage" && open) open.usage = { ...entry.tokens, cost_usd: null, unpriced_turns: 0 };
      if (open) yield open;
      open = entry.type === "assistant" ? transcriptMessage("assistant", { at, text: entry.text }) : null;
      if (entry.type === "user") yield transcriptMessage("user", { at, text: entry.text });
      if (entry.type === "output") yield transcriptMessage("tool", { at, tool_call_id: entry.id, text: entry.text });
    }
  }
  if (open) yield open;
}

async function* historyOf(home: string, { history_base: base }: Meta, seen: string[]): AsyncGenerator<unknown> {
  // An imported rollout may point back at itself.
  if (!base || seen.includes(base.thread_id)) return;
  const { path, meta } = await findRollout(home, base.thread_id, 0);
  yield* historyOf(home, meta, [...seen, base.thread_id]);
  for await (const record of new Tail(path).records()) {
    if ((ordinalSchema.safeParse(record).data?.ordinal ?? 0) >= base.end_ordinal_exclusive) return;
    yield record;
  }
}

async function findRollout(home: string, id: string, startedAt: number): Promise<{ path: string; meta: Meta }> {
  const metas = new Map<string, Meta>();
  for (const path of allRolloutsOf(home, id).sort()) {
    for await (const first of new Tail(path).records()) {
      const meta = metaSchema.safeParse(first).data?.payload;
      if (meta) metas.set(path, meta);
      break;
    }
  }
  const sinceStart = [...metas].flatMap(([path, meta]) => (Date.parse(meta.timestamp) >= startedAt ? path : []));
  const path = onlyTranscript(sinceStart.length > 0 ? sinceStart : [...metas.keys()], home, id);
  return { path, meta: metas.get(path) as Meta };
}
