import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { type Environment, userHome } from "../../os/environment.js";
import { connect } from "../../os/sqlite.js";

// opencode keeps in its database what it leaves out of the protocol.

const replySchema = z.object({
  text: z.string(),
  finish: z.string().nullable(),
  model: z.string(),
  /** Of the request, if it failed. */
  status: z.number().nullable(),
  retryable: z.number().nullable(),
});

/** The model's replies since a time, oldest first, without its summaries for a compaction. */
const REPLIES = `
  SELECT data ->> '$.error.data.statusCode' AS status, data ->> '$.error.data.isRetryable' AS retryable,
  data ->> 'finish' AS finish, (data ->> 'providerID') || '/' || (data ->> 'modelID') AS model, (
    SELECT coalesce(group_concat(part.data ->> 'text', '' ORDER BY part.id), '') FROM part
    WHERE message_id = message.id AND part.data ->> 'type' = 'text'
  ) AS text
  FROM message
  WHERE session_id = ? AND time_created >= ? AND data ->> 'role' = 'assistant' AND data ->> 'summary' IS NOT 1
  ORDER BY id`;

/** How recently a part must have been saved to count as progress. It is longer than the time between two checks. */
const RECENT_MS = 3000;

const RUNNING = `
  SELECT EXISTS (
    SELECT 1 FROM part JOIN session ON session.id = session_id
    WHERE parent_id = ? AND (part.time_updated > ? OR data ->> '$.state.status' = 'running')
  ) AS found`;

/** Whether a subagent is running a tool, or has just made progress. True if the database can't be read. */
export function areSubagentsRunning(env: Environment, sessionId: string): boolean {
  const [row] = select(env, z.object({ found: z.number() }), RUNNING, [sessionId, Date.now() - RECENT_MS]);
  return row?.found !== 0;
}

/** Gives no rows if the database is missing, or its tables differ from those of the tested release. */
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

/** The model's replies in version 1 since a time. */
export function repliesSince(env: Environment, sessionId: string, since: number): z.infer<typeof replySchema>[] {
  return select(env, replySchema, REPLIES, [sessionId, since]);
}

const PROMPTS = {
  1: "SELECT 1 AS found FROM message WHERE session_id = ? AND time_created >= ? AND data ->> 'role' = 'assistant'",
  2: "SELECT 1 AS found FROM session_message WHERE session_id = ? AND time_created >= ? AND type = 'user'",
};

/** Whether a prompt has been saved since a time. Version 1 saves one in pieces, all before it begins the reply. */
export function hasPromptSince(env: Environment, major: 1 | 2, sessionId: string, since: number): boolean {
  return select(env, z.unknown(), `${PROMPTS[major]} LIMIT 1`, [sessionId, since]).length > 0;
}
