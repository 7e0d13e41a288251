import { basename, join } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { parseJson } from "../../os/json/json.js";
import { Tail } from "../../os/streams/tail.js";
import { onlyTranscript } from "../shared/provider.js";
import {
  foreignSession,
  noSuchSession,
  prepareAppends,
  readLines,
  type SessionFile,
  type SessionTransfer,
  UUID,
} from "../shared/transfer.js";
import { allRolloutsOf, codexHome, readTurnRecord } from "./protocol/rollout.js";

// A thread is its rollout, from which Codex rebuilds its databases. A fork also needs the start of its source's.

const NAME = /^rollout-(\d{4})-(\d\d)-(\d\d)T\d\d-\d\d-\d\d-(.+)\.jsonl$/;

const metaSchema = z.object({
  type: z.literal("session_meta"),
  payload: z.object({
    id: z.string(),
    cwd: z.string(),
    history_base: z.object({ thread_id: z.string(), end_byte_offset: z.number().optional() }).nullish(),
  }),
});
type Meta = z.infer<typeof metaSchema>["payload"];

const NO_PERSONA = {
  message: "codex keeps the instructions that a thread began with, so an adopted one can't be given a persona.",
  hint: "Put the instructions in its next prompt.",
};

export const transfer: SessionTransfer = {
  async find(installation, sessionId) {
    const home = codexHome(installation);
    const path = rolloutOf(home, sessionId);
    if (path?.startsWith(join(home, "archived_sessions"))) throw archived(sessionId);
    let cwd: string | undefined;
    let memo: number | undefined;
    for await (const line of path === null ? [] : new Tail(path).records()) {
      cwd ??= metaSchema.safeParse(line).data?.payload.cwd;
      const record = readTurnRecord(line);
      if (record?.type === "token_usage_record") memo = record.thread_token_usage.input_tokens;
    }
    if (cwd === undefined) throw noSuchSession(home, sessionId, "type /status in that session");
    return { cwd, memo, refuses: ({ persona }) => (persona === null ? null : NO_PERSONA) };
  },

  async read(source) {
    const files: SessionFile[] = [];
    for (let next: Meta["history_base"] = { thread_id: source.sessionId }; next; ) {
      const path = rolloutOf(codexHome(source), next.thread_id);
      if (path === null || files.some(({ name }) => name === basename(path))) return null;
      const text = readLines(path, next.end_byte_offset);
      files.push({ name: basename(path), text });
      next = metaOf(text)?.history_base;
    }
    return files;
  },

  async prepare(target, files) {
    const home = codexHome(target);
    let expected: string | undefined = target.sessionId;
    const placed = files.map(({ name, text }) => {
      const [, year = "", month = "", day = "", sessionId = ""] = NAME.exec(name) ?? [];
      const meta = metaOf(text);
      if (!UUID.test(sessionId) || sessionId !== expected || meta?.id !== sessionId) throw foreignSession("codex");
      expected = meta.history_base?.thread_id;
      return { sessionId, path: rolloutOf(home, sessionId) ?? join(home, "sessions", year, month, day, name), text };
    });
    const isCircular = new Set(placed.map(({ sessionId }) => sessionId)).size < placed.length;
    if (expected !== undefined || isCircular) throw foreignSession("codex");
    return prepareAppends(placed);
  },
};

function rolloutOf(home: string, threadId: string): string | null {
  const found = UUID.test(threadId) ? allRolloutsOf(home, threadId) : [];
  return found.length === 0 ? null : onlyTranscript(found, home, threadId);
}

function metaOf(rollout: string): Meta | undefined {
  return metaSchema.safeParse(parseJson(rollout.slice(0, rollout.indexOf("\n")))).data?.payload;
}

function archived(threadId: string): OrcrError {
  return new OrcrError("invalid_state", `The thread ${threadId} is archived, so codex can't continue it.`, {
    hint: `Restore it first: codex unarchive ${threadId}`,
    details: { session_id: threadId },
  });
}
