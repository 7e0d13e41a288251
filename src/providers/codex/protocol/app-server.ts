import { z } from "zod/v3";
import type { Installation } from "../../shared/provider.js";
import { type Exit, StdioProcess } from "../../shared/stdio-process.js";

export type RequestId = string | number;

/** A notification from Codex, or a request if it has an `id`. */
export interface Incoming {
  id: RequestId | undefined;
  method: string;
  params: unknown;
}

/** Codex answered a call with an error, so the call had no effect. */
export class CallRefused extends Error {}

const recordSchema = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.unknown(),
  result: z.unknown(),
  error: z.object({ message: z.string() }).optional(),
});

/** A command's output is no sign that the model is at work, since the command may be running in the background. */
const UNUSED_STREAMS = ["item/commandExecution/outputDelta", "turn/diff/updated"];

/** A JSON-RPC client of `codex app-server`. A call that is open when the process exits never settles. */
export class AppServer {
  readonly exited: Promise<Exit>;
  private readonly process: StdioProcess;
  private readonly calls = new Map<RequestId, (reply: z.infer<typeof recordSchema>) => void>();
  private lastId = 0;

  constructor(installation: Installation, onIncoming: (incoming: Incoming) => void) {
    this.process = new StdioProcess(installation, ["app-server"], (line) => {
      const record = recordSchema.safeParse(line).data;
      if (record?.method !== undefined) onIncoming({ id: record.id, method: record.method, params: record.params });
      else if (record?.id !== undefined) this.calls.get(record.id)?.(record);
    });
    this.exited = this.process.exited;
  }

  /** Gives Codex's user agent, which holds its version. */
  async initialize(): Promise<string> {
    const reply = await this.call("initialize", {
      clientInfo: { name: "orcr", version: "1" },
      capabilities: { experimentalApi: true, optOutNotificationMethods: UNUSED_STREAMS },
    });
    this.process.write({ method: "initialized" });
    return z.object({ userAgent: z.string() }).parse(reply).userAgent;
  }

  call(method: string, params: object): Promise<unknown> {
    const id = ++this.lastId;
    this.process.write({ id, method, params });
    return new Promise((resolve, reject) => {
      this.calls.set(id, ({ result, error }) => {
        this.calls.delete(id);
        if (error) reject(new CallRefused(error.message));
        else resolve(result);
      });
    });
  }

  respond(id: RequestId, result: object): void {
    this.process.write({ id, result });
  }

  refuse(id: RequestId, message: string): void {
    this.process.write({ id, error: { code: -32601, message } });
  }

  /** Codex handles SIGTERM cleanly, and left to itself it lingers for seconds over analytics and MCP servers. */
  stop(): Promise<void> {
    return this.process.stop({ busy: true });
  }
}
