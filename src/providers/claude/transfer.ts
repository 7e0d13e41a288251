import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { namesIn } from "../../os/files.js";
import { Tail } from "../../os/tail.js";
import { type Installation, onlyTranscript } from "../shared/provider.js";
import {
  foreignSession,
  noSuchSession,
  onlyFile,
  prepareAppends,
  readLines,
  type SessionTransfer,
  UUID,
} from "../shared/transfer.js";
import { claudeHome } from "./settings/home.js";

// A session is one transcript. Claude resumes it from any cwd, in whichever project's folder it lies.

const NAME = "claude.jsonl";
/** Claude cuts a longer name for a project's folder. */
const FOLDER_CHARS = 200;

const promptSchema = z.object({ type: z.literal("user"), cwd: z.string() });

export const transfer: SessionTransfer = {
  async find(installation, sessionId) {
    const path = transcriptOf(installation, sessionId);
    for await (const record of path === null ? [] : new Tail(path).records()) {
      const prompt = promptSchema.safeParse(record).data;
      if (prompt) return { cwd: prompt.cwd };
    }
    throw noSuchSession(projectsOf(installation), sessionId, "type /status in that session");
  },

  async read(source) {
    const path = transcriptOf(source, source.sessionId);
    return path === null ? null : [{ name: NAME, text: readLines(path) }];
  },

  async prepare(target, files) {
    const { sessionId, cwd } = target;
    if (!UUID.test(sessionId)) throw foreignSession("claude");
    const folder = cwd.replace(/[^a-zA-Z0-9]/g, "-").slice(0, FOLDER_CHARS);
    const path = transcriptOf(target, sessionId) ?? join(projectsOf(target), folder, `${sessionId}.jsonl`);
    return prepareAppends([{ sessionId, path, text: onlyFile("claude", files, NAME) }]);
  },
};

function projectsOf(installation: Installation): string {
  return join(claudeHome(installation), "projects");
}

function transcriptOf(installation: Installation, sessionId: string): string | null {
  const projects = projectsOf(installation);
  const folders = UUID.test(sessionId) ? namesIn(projects) : [];
  const found = folders.map((folder) => join(projects, folder, `${sessionId}.jsonl`)).filter(existsSync);
  return found.length === 0 ? null : onlyTranscript(found, projects, sessionId);
}
