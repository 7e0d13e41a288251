import { OrcrError, toFailure } from "../../contract/errors.js";
import type { SessionTransfer } from "../shared/transfer.js";
import type { AcpAgent } from "./adapter.js";
import { openTranscript } from "./standalone.js";

/** For an agent whose store orcr doesn't know. A session exists if the agent replays some of it on `session/load`. */
export function transferByLoading(agent: AcpAgent): SessionTransfer {
  return {
    startsCli: true,
    async find(installation, sessionId) {
      const source = { ...installation, sessionId, startedAt: 0, dataDir: installation.cwd, loadsProject: false };
      const missing = (message: string): OrcrError =>
        new OrcrError("not_found", message, {
          hint: "Give the session's whole id, and with --cwd the folder that it was begun in.",
          details: { session_id: sessionId },
        });
      try {
        for await (const _message of openTranscript(agent, source).read()) return { cwd: null };
      } catch (thrown) {
        const { code, message } = toFailure(thrown);
        throw code === "transcript_unavailable" ? missing(message) : thrown;
      }
      throw missing(`${agent.name} has no conversation in the session ${sessionId}.`);
    },
  };
}
