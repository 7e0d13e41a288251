import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { namesIn, realPathOf } from "../../os/files.js";
import { parseJson } from "../../os/json/json.js";
import { Tail } from "../../os/streams/tail.js";
import { type Installation, onlyTranscript } from "../shared/provider.js";
import {
  foreignSession,
  noSuchSession,
  onlyFile,
  prepareAppends,
  readLines,
  refuseOtherFolder,
  type SessionTransfer,
  UUID,
} from "../shared/transfer.js";
import { claudeHome } from "./settings/home.js";

// A session is one transcript. Claude resumes it from any cwd, in whichever project's folder it lies.

const NAME = "claude.jsonl";
/** Claude cuts a longer name for a project's folder. */
const FOLDER_CHARS = 200;

/** The records of the conversation. Others hold state that Claude restores, such as a worktree to work in. */
const CARRIED = ["user", "assistant", "attachment", "system", "summary", "content-replacement", "last-prompt"];

const carriedSchema = z.object({ type: z.string().refine((type) => CARRIED.includes(type)) });
const placeSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("user"), cwd: z.string() }),
  z.object({ type: z.literal("worktree-state"), worktreeSession: z.object({ worktreePath: z.string() }).nullable() }),
]);

export const transfer: SessionTransfer = {
  async find(installation, sessionId) {
    const path = transcriptOf(installation, sessionId);
    let [cwd, worktree]: (string | undefined)[] = [];
    for await (const line of path === null ? [] : new Tail(path).records()) {
      const record = placeSchema.safeParse(line).data;
      if (record?.type === "user") cwd ??= record.cwd;
      if (record?.type === "worktree-state") worktree = record.worktreeSession?.worktreePath;
    }
    if (cwd === undefined) throw noSuchSession(projectsOf(installation), sessionId, "type /status in that session");
    if (worktree === undefined || !existsSync(worktree)) return { cwd };
    // Claude goes back into a worktree of its own making, wherever it is started.
    const folder = realPathOf(worktree);
    return { cwd: folder, refuses: (settings) => refuseOtherFolder("claude", folder, settings) };
  },

  async read(source) {
    const path = transcriptOf(source, source.sessionId);
    return path === null ? null : [{ name: NAME, text: conversationIn(readLines(path)) }];
  },

  async prepare(target, files) {
    const { sessionId, cwd } = target;
    const text = conversationIn(onlyFile("claude", files, NAME));
    if (!UUID.test(sessionId) || text === "") throw foreignSession("claude");
    const folder = cwd.replace(/[^a-zA-Z0-9]/g, "-").slice(0, FOLDER_CHARS);
    const path = transcriptOf(target, sessionId) ?? join(projectsOf(target), folder, `${sessionId}.jsonl`);
    return prepareAppends([{ sessionId, path, text }], conversationIn);
  },
};

function conversationIn(transcript: string): string {
  const lines = transcript.split("\n").filter((line) => carriedSchema.safeParse(parseJson(line)).success);
  return lines.map((line) => `${line}\n`).join("");
}

function projectsOf(installation: Installation): string {
  return join(claudeHome(installation), "projects");
}

function transcriptOf(installation: Installation, sessionId: string): string | null {
  const projects = projectsOf(installation);
  const folders = UUID.test(sessionId) ? namesIn(projects) : [];
  const found = folders.map((folder) => join(projects, folder, `${sessionId}.jsonl`)).filter(existsSync);
  return found.length === 0 ? null : onlyTranscript(found, projects, sessionId);
}
