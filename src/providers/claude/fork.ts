import { errorOf } from "../../contract/errors.js";
import { exitFailure } from "../shared/endings.js";
import type { TranscriptSource } from "../shared/provider.js";
import { Connection, QUIET_ARGS } from "./protocol/connection.js";
import type { RecordOf } from "./protocol/records.js";
import { sessionGone } from "./turn/endings.js";

export async function fork(source: TranscriptSource): Promise<string> {
  const seen: { id?: string; result?: RecordOf<"result"> } = {};
  const args = [...QUIET_ARGS, `--resume=${source.sessionId}`, "--fork-session"];
  const { process } = new Connection(source, args, (record) => {
    if (record.type === "system" && record.subtype === "init") seen.id = record.session_id;
    if (record.type === "result") seen.result = record;
  });
  // Claude saves a fork at its first message. This one says nothing and starts no model request.
  process.write({ type: "user", shouldQuery: false, message: { role: "user", content: [] } });
  process.endInput();
  const exit = await process.exited;
  if (seen.id && seen.result?.is_error === false) return seen.id;
  throw errorOf(sessionGone(seen.result?.errors.join("\n") ?? "") ?? exitFailure("claude", exit));
}
