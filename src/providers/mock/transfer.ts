import { existsSync } from "node:fs";
import { dirname } from "node:path";
import {
  foreignSession,
  noSuchSession,
  onlyFile,
  prepareAppends,
  readLines,
  type SessionTransfer,
  UUID,
} from "../shared/transfer.js";
import { outsidePath, ownPath, sessionPath } from "./agent/transcript.js";

const NAME = "mock.jsonl";

export const transfer: SessionTransfer = {
  async find({ env }, sessionId) {
    const path = outsidePath(env, sessionId);
    if (!UUID.test(sessionId) || !existsSync(path)) throw noSuchSession(dirname(path), sessionId, "list that folder");
    return { cwd: null };
  },

  async read(source) {
    const path = sessionPath(source);
    return existsSync(path) ? [{ name: NAME, text: readLines(path) }] : null;
  },

  async prepare({ dataDir, sessionId }, files) {
    if (!UUID.test(sessionId)) throw foreignSession("mock");
    return prepareAppends([{ sessionId, path: ownPath(dataDir, sessionId), text: onlyFile("mock", files, NAME) }]);
  },
};
