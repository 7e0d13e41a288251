import { randomUUID } from "node:crypto";
import { settlesWithin } from "../../../os/time.js";
import type { Installation } from "../../shared/provider.js";
import { StdioProcess } from "../../shared/stdio-process.js";
import { type ClaudeRecord, readRecord } from "./records.js";

const PROTOCOL_ARGS = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"];

/** For use outside any turn: Claude starts none of the user's hooks and servers, and ignores the project's settings. */
export const QUIET_ARGS = ["--safe-mode", "--setting-sources=user"];

export interface Reply {
  response?: unknown;
  error?: string;
}

/** Claude's process, with its control requests matched to their replies. */
export class Connection {
  readonly process: StdioProcess;
  private readonly waiting = new Map<string, (reply: Reply | null) => void>();
  private exited = false;

  constructor(installation: Installation, args: string[], onRecord: (record: ClaudeRecord) => void) {
    this.process = new StdioProcess(installation, [...PROTOCOL_ARGS, ...args], ["type"], (line) => {
      const record = readRecord(line);
      if (record?.type === "control_response") {
        this.waiting.get(record.response.request_id)?.(record.response);
        this.waiting.delete(record.response.request_id);
      } else if (record) onRecord(record);
    });
    void this.process.exited.then(() => {
      this.exited = true;
      for (const resolve of this.waiting.values()) resolve(null);
    });
  }

  /** Resolves to null if Claude exits first. */
  request(subtype: string, fields: object = {}): Promise<Reply | null> {
    if (this.exited) return Promise.resolve(null);
    const id = randomUUID();
    this.process.write({ type: "control_request", request_id: id, request: { subtype, ...fields } });
    return new Promise((resolve) => this.waiting.set(id, resolve));
  }

  /** Replies to one of Claude's own requests. */
  reply(id: string, reply: Reply): void {
    const subtype = reply.error === undefined ? "success" : "error";
    this.process.write({ type: "control_response", response: { subtype, request_id: id, ...reply } });
  }
}

export const PROBE_MS = 15_000;

/** Starts Claude for one control request, with no session and no model request. Null if it doesn't reply. */
export async function requestOnce(
  installation: Installation,
  subtype: string,
  args: string[] = [],
): Promise<Reply | null> {
  const connection = new Connection(installation, [...QUIET_ARGS, "--no-session-persistence", ...args], () => {});
  const asked = connection.request(subtype);
  await settlesWithin(asked, PROBE_MS);
  // The reply if it has come, else null.
  const reply = await Promise.race([asked, null]);
  await connection.process.stop({ busy: reply === null });
  return reply;
}
