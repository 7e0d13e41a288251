import { ZodError, z } from "zod/v3";
import { errorOf, type Failure, failure, OrcrError, toFailure } from "../../../contract/errors.js";
import { settlesWithin } from "../../../os/time.js";
import { type Exit, exitFailure } from "../../shared/endings.js";
import type { Installation } from "../../shared/provider.js";
import { StdioProcess } from "../../shared/stdio-process.js";
import { withoutLauncher } from "./launcher.js";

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

/** Turned off. A command's output doesn't show that the model is working, as the command may be in the background. */
const UNUSED_STREAMS = ["item/commandExecution/outputDelta", "turn/diff/updated"];

/** A JSON-RPC client of `codex app-server`. A call that is open when the process exits never settles. */
export class AppServer {
  readonly exited: Promise<Exit>;
  private readonly process: StdioProcess;
  private readonly calls = new Map<RequestId, (reply: z.infer<typeof recordSchema>) => void>();
  private lastId = 0;

  constructor(installation: Installation, onIncoming: (incoming: Incoming) => void) {
    this.process = new StdioProcess(withoutLauncher(installation), ["app-server"], ["id", "method"], (line) => {
      const record = recordSchema.safeParse(line).data;
      if (record?.method !== undefined) onIncoming({ id: record.id, method: record.method, params: record.params });
      else if (record?.id !== undefined) this.calls.get(record.id)?.(record);
    });
    this.exited = this.process.exited;
  }

  /** Gives Codex's user agent, which contains its version. */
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

/** Starts an app server for some work outside any turn, and stops it afterwards. `work` gets Codex's user agent too. */
export async function withServer<Result>(
  installation: Installation,
  work: (server: AppServer, userAgent: string) => Promise<Result>,
  deadlineMs = 60_000,
): Promise<Result> {
  const server = new AppServer(installation, () => {});
  const attempt = Promise.race([
    server.initialize().then((userAgent) => work(server, userAgent)),
    server.exited.then((exit) => Promise.reject(errorOf(exitFailure("codex", exit)))),
  ]);
  try {
    if (await settlesWithin(attempt, deadlineMs)) return await attempt;
    throw new OrcrError("agent_failed", `codex app-server did not answer within ${deadlineMs} ms.`, {
      hint: "Run `codex doctor`.",
    });
  } catch (thrown) {
    throw errorOf(failureOfThrown(thrown));
  } finally {
    await server.stop();
  }
}

/** The failure for anything that was thrown while talking to Codex. */
export function failureOfThrown(thrown: unknown): Failure {
  if (thrown instanceof CallRefused) {
    return failure("agent_failed", `codex refused: ${thrown.message}`, {
      hint: "Check the agent's settings, its MCP servers and Codex's config.toml.",
    });
  }
  if (!(thrown instanceof ZodError)) return toFailure(thrown);
  return failure("protocol_mismatch", "codex sent a message that orcr can't read.", {
    hint: "Install a version of Codex that `orcr providers` lists as tested.",
    details: { issues: thrown.issues },
  });
}
