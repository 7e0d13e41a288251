import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { type Environment, userHome } from "../../os/environment.js";
import { connect } from "../../os/sqlite.js";
import type { Corrections, OutcomeWatcher } from "../acp/adapter.js";
import type { Launch } from "../shared/session.js";

// Version 1 keeps in its database what it leaves out of the protocol.

const replySchema = z.object({ text: z.string(), finish: z.string().nullable(), model: z.string() });

/** The model's replies since a time, oldest first, without its summaries for a compaction. */
const REPLIES = `
  SELECT data ->> 'finish' AS finish, (data ->> 'providerID') || '/' || (data ->> 'modelID') AS model, (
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

export function watchOutcome(launch: Launch): OutcomeWatcher {
  const since = Date.now();
  return {
    corrections({ sessionId, version, pieces }) {
      // Version 2 has the model go on from where a reply was cut, in a new message.
      if (!version?.startsWith("1.")) return { text: pieces.join("") };
      return { text: pieces.at(-1), ...ofVersion1(launch, sessionId, since) };
    },
  };
}

/**
 * Reads the answer from version 1's database. Over the protocol it says `end_turn` for a reply that was cut, and
 * streams abandoned attempts and its summaries as if they were answers.
 */
function ofVersion1({ env }: Launch, sessionId: string, since: number): Corrections {
  const replies = select(env, replySchema, REPLIES, [sessionId, since]);
  const last = replies.at(-1);
  if (!last) return {};
  return {
    text: replies.findLast(({ text }) => text.trim() !== "")?.text ?? "",
    // It stops after a call when that is denied.
    stopReason: [null, "stop", "tool-calls"].includes(last.finish) ? undefined : (last.finish ?? undefined),
    model: last.model,
  };
}
