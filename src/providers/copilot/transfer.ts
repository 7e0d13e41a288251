import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import type { Environment } from "../../os/environment.js";
import { writePrivateFile } from "../../os/files.js";
import { Tail } from "../../os/streams/tail.js";
import {
  differentSession,
  foreignSession,
  linesOf,
  noSuchSession,
  onlyFile,
  readLines,
  recordsIn,
  type SessionTransfer,
  UUID,
} from "../shared/transfer.js";
import { copilotFolder, SESSIONS } from "./home.js";

// A session is a folder, and its log of events is the conversation. That log also has what the user allowed, which
// Copilot allows again when it resumes.

const LOG = "events.jsonl";
const NAME = "copilot.jsonl";
/** The events that only say what was said. */
const CONVERSATION =
  /^(session\.(start|compaction_\w+|truncation)|(user|system)\.message|(assistant|tool)\.\w+|abort)$/;

const eventSchema = z.object({ type: z.string(), id: z.string(), data: z.record(z.unknown()) }).passthrough();
type Event = z.infer<typeof eventSchema>;
const startSchema = z.object({ sessionId: z.string(), context: z.object({ cwd: z.string() }) });

export const transfer: SessionTransfer = {
  async find({ env }, sessionId) {
    const log = join(folderOf(env, sessionId), LOG);
    for await (const line of UUID.test(sessionId) && existsSync(log) ? new Tail(log).records() : []) {
      const start = startSchema.safeParse(eventSchema.safeParse(line).data?.data).data;
      if (start) return { cwd: start.context.cwd };
    }
    throw noSuchSession(copilotFolder(env), sessionId, "type /session in that session");
  },

  async read({ env, sessionId }) {
    const events = savedEvents(env, sessionId);
    return events && [{ name: NAME, text: linesOf(events) }];
  },

  async prepare({ env, cwd, sessionId }, files) {
    const [start, ...rest] = conversationIn(onlyFile("copilot", files, NAME));
    const id = start?.type === "session.start" && startSchema.safeParse(start.data).data?.sessionId;
    if (!start || id !== sessionId || !UUID.test(sessionId)) throw foreignSession("copilot");
    const folder = folderOf(env, sessionId);
    const here = savedEvents(env, sessionId);
    if (here && ![start, ...rest].every((event, at) => event.id === here[at]?.id))
      throw differentSession(folder, sessionId);
    const { version, producer, copilotVersion, startTime } = start.data;
    const data = { sessionId, version, producer, copilotVersion, startTime, context: { cwd } };
    return () => {
      if (here) return;
      writePrivateFile(join(folder, "workspace.yaml"), `id: ${sessionId}\ncwd: ${JSON.stringify(cwd)}\n`);
      writePrivateFile(join(folder, LOG), linesOf([{ ...start, data }, ...rest]));
    };
  },
};

function folderOf(env: Environment, sessionId: string): string {
  return join(copilotFolder(env), SESSIONS, sessionId);
}

function savedEvents(env: Environment, sessionId: string): Event[] | null {
  const log = join(folderOf(env, sessionId), LOG);
  return existsSync(log) ? conversationIn(readLines(log)) : null;
}

/** Each event names the one before it, so those that are kept are linked anew. */
function conversationIn(log: string): Event[] {
  const isKept = ({ type }: Event, at: number): boolean =>
    CONVERSATION.test(type) && (at === 0 || type !== "session.start");
  const events = recordsIn(log, eventSchema).filter(isKept);
  return events.map((event, at) => ({ ...event, parentId: events[at - 1]?.id ?? null }));
}
