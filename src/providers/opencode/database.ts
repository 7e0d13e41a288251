import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { type Environment, userHome } from "../../os/environment.js";
import { connect } from "../../os/sqlite.js";

// Version 1 keeps in its database what it leaves out of the protocol.

const replySchema = z.object({ text: z.string(), finish: z.string().nullable(), model: z.string() });

const REPLIES = `
  SELECT data ->> 'finish' AS finish, (data ->> 'providerID') || '/' || (data ->> 'modelID') AS model, (
    SELECT coalesce(group_concat(part.data ->> 'text', '' ORDER BY part.id), '') FROM part
    WHERE message_id = message.id AND part.data ->> 'type' = 'text'
  ) AS text
  FROM message
  WHERE session_id = ? AND time_created >= ? AND data ->> 'role' = 'assistant' AND data ->> 'summary' IS NOT 1
  ORDER BY id`;

/** A part is saved as it begins and ends. This outlasts the time between two looks. */
const RECENT_MS = 3000;

const AT_WORK = `
  SELECT EXISTS (
    SELECT 1 FROM part JOIN session ON session.id = session_id
    WHERE parent_id = ? AND (part.time_updated > ? OR data ->> '$.state.status' = 'running')
  ) AS found`;

/** The model's replies since then, oldest first, without its summaries for a compaction. */
export function readReplies(env: Environment, sessionId: string, since: number): z.infer<typeof replySchema>[] {
  return select(env, replySchema, REPLIES, [sessionId, since]);
}

/** Whether one is running a tool, or has just made progress. True if that can't be told. */
export function areSubagentsAtWork(env: Environment, sessionId: string): boolean {
  const [row] = select(env, z.object({ found: z.number() }), AT_WORK, [sessionId, Date.now() - RECENT_MS]);
  return row?.found !== 0;
}

/** No rows if the database is not where, or not as, the tested release has it. */
function select<Row>(env: Environment, schema: z.ZodType<Row>, sql: string, values: unknown[]): Row[] {
  const folder = join(env.XDG_DATA_HOME || join(userHome(env), ".local/share"), "opencode");
  try {
    const database = connect(resolve(folder, env.OPENCODE_DB || "opencode.db"), { readonly: true });
    try {
      return z.array(schema).parse(database.prepare(sql).all(values));
    } finally {
      database.close();
    }
  } catch {
    return [];
  }
}
