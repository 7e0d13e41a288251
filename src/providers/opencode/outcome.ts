import type { Auditor, Findings } from "../acp/adapter.js";
import type { Launch } from "../shared/session.js";
import { readReplies } from "./database.js";

export function audit(launch: Launch): Auditor {
  const since = Date.now();
  return {
    findings({ sessionId, version, pieces }) {
      // Version 2 has the model go on from where a reply was cut, in a new message.
      if (!version?.startsWith("1.")) return { text: pieces.join("") };
      return { text: pieces.at(-1), ...ofVersion1(launch, sessionId, since) };
    },
  };
}

/** It says `end_turn` for a reply that was cut, and streams abandoned tries and its summaries as if they were answers. */
function ofVersion1({ env }: Launch, sessionId: string, since: number): Findings {
  const replies = readReplies(env, sessionId, since);
  const last = replies.at(-1);
  if (!last) return {};
  return {
    text: replies.findLast(({ text }) => text.trim() !== "")?.text ?? "",
    // It stops after a call when that is denied.
    stopReason: [null, "stop", "tool-calls"].includes(last.finish) ? undefined : (last.finish ?? undefined),
    model: last.model,
  };
}
