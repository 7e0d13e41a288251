import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod/v3";
import { expandHome } from "../../os/environment.js";
import { namesIn } from "../../os/files.js";
import { Tail } from "../../os/streams/tail.js";
import type { Installation } from "../shared/provider.js";
import {
  foreignSession,
  linesOf,
  noSuchSession,
  onlyFile,
  prepareAppends,
  readLines,
  recordsIn,
  refuseOtherFolder,
  type SessionTransfer,
  UUID,
} from "../shared/transfer.js";

// Qwen Code looks for a session in a folder that is named after the cwd, and takes it only if its records have that cwd.

const NAME = "qwen.jsonl";

const placeSchema = z.object({ cwd: z.string() });
const recordSchema = z.record(z.unknown());

export const transfer: SessionTransfer = {
  async find(installation, sessionId) {
    const projects = projectsOf(installation);
    const names = UUID.test(sessionId) ? [nameFor(installation.cwd), ...namesIn(projects)] : [];
    for (const chat of names.map((name) => join(projects, name, "chats", `${sessionId}.jsonl`)).filter(existsSync)) {
      for await (const record of new Tail(chat).records()) {
        const cwd = placeSchema.safeParse(record).data?.cwd;
        if (cwd) return { cwd, refuses: (settings) => refuseOtherFolder("qwen", cwd, settings) };
      }
    }
    throw noSuchSession(projects, sessionId, "type /about in that session");
  },

  async read(source) {
    const path = chatOf(source, source.sessionId);
    return existsSync(path) ? [{ name: NAME, text: readLines(path) }] : null;
  },

  async prepare(target, files) {
    const { sessionId, cwd } = target;
    const records = recordsIn(onlyFile("qwen", files, NAME), recordSchema);
    if (!UUID.test(sessionId) || records[0]?.sessionId !== sessionId) throw foreignSession("qwen");
    // A goal would have it go on by itself. The record stays, since the next one names it.
    const moved = records.map((record) => ({
      ...record,
      cwd,
      ...(String(record.subtype).startsWith("goal_") && { subtype: undefined, systemPayload: undefined }),
    }));
    return prepareAppends([{ sessionId, path: chatOf(target, sessionId), text: linesOf(moved) }]);
  },
};

function projectsOf({ env, cwd }: Installation): string {
  return resolve(cwd, expandHome(env.QWEN_RUNTIME_DIR || env.QWEN_HOME || "~/.qwen", env), "projects");
}

function nameFor(cwd: string): string {
  return cwd.replace(/[^a-zA-Z0-9]/g, "-");
}

function chatOf(installation: Installation, sessionId: string): string {
  return join(projectsOf(installation), nameFor(installation.cwd), "chats", `${sessionId}.jsonl`);
}
