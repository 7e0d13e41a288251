import { basename, join } from "node:path";
import { z } from "zod/v3";
import type { Environment } from "../../os/environment.js";
import { isDirectory, namesIn, readOwnFile, writePrivateFile } from "../../os/files.js";
import { sha256 } from "../../os/hash.js";
import { parseJson } from "../../os/json/json.js";
import { Tail } from "../../os/streams/tail.js";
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
import { geminiFolder } from "./project.js";

// Gemini keeps a folder for each cwd, which it knows by a marker in it, and looks for a session only in that one.

const MARKER = ".project_root";
const NAME = /^session-[\dT-]{1,30}-([0-9a-f]{8})\.jsonl$/;

const headSchema = z.object({ sessionId: z.string() });

interface Project {
  cwd: string;
  folder: string;
}

export const transfer: SessionTransfer = {
  async find({ env, cwd: here }, sessionId) {
    const projects = projectsIn(env).sort((a, b) => Number(b.cwd === here) - Number(a.cwd === here));
    for (const { cwd, folder } of projects) {
      if (await chatOf(folder, sessionId))
        return { cwd, refuses: (settings) => refuseOtherFolder("gemini", cwd, settings) };
    }
    throw noSuchSession(geminiFolder(env), sessionId, "run `gemini --list-sessions` in its folder");
  },

  async read({ env, cwd, sessionId }) {
    const path = await chatOf(folderFor(env, cwd), sessionId);
    return path === null ? null : [{ name: basename(path), text: readLines(path) }];
  },

  async prepare({ env, cwd, sessionId }, files) {
    const name = files[0]?.name ?? "";
    const text = onlyFile("gemini", files, name);
    const head = headSchema.safeParse(parseJson(text.slice(0, text.indexOf("\n")))).data;
    if (!UUID.test(sessionId) || !isNamedFor(name, sessionId) || head?.sessionId !== sessionId)
      throw foreignSession("gemini");
    const folder = folderFor(env, cwd);
    const path = (await chatOf(folder, sessionId)) ?? join(folder, "chats", name);
    const save = prepareAppends([{ sessionId, path, text }]);
    return () => {
      writePrivateFile(join(folder, MARKER), cwd);
      return save();
    };
  },
};

function projectsIn(env: Environment): Project[] {
  const all = join(geminiFolder(env), "tmp");
  const folders = namesIn(all).map((name) => join(all, name));
  return folders.filter(isDirectory).flatMap((folder) => {
    const cwd = readOwnFile(join(folder, MARKER))?.trim();
    return cwd ? { cwd, folder } : [];
  });
}

/** The cwd's folder, or a name for it that no other cwd has. */
function folderFor(env: Environment, cwd: string): string {
  const known = projectsIn(env).find((project) => project.cwd === cwd);
  return known?.folder ?? join(geminiFolder(env), "tmp", `imported-${sha256(cwd).slice(0, 16)}`);
}

/** A file's name has only the start of the id, and its first line the whole. */
async function chatOf(folder: string, sessionId: string): Promise<string | null> {
  const chats = join(folder, "chats");
  for (const name of namesIn(chats).filter((one) => isNamedFor(one, sessionId))) {
    for await (const head of new Tail(join(chats, name)).records()) {
      if (headSchema.safeParse(head).data?.sessionId === sessionId) return join(chats, name);
      break;
    }
  }
  return null;
}

function isNamedFor(name: string, sessionId: string): boolean {
  return NAME.exec(name)?.[1] === sessionId.slice(0, 8);
}
