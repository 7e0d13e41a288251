import { createInterface } from "node:readline";

// Written without the SDK, so that it checks orcr's use of it and is free to break the protocol.

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

const waiting = new Map<number, (reply) => void>();
let lastId = 0;

export function write(message: object) {
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

/** Resolves to the client's result, or to `{error}`. */
export function request(method: string, params: object) {
  write({ id: ++lastId, method, params });
  return new Promise<{ outcome?; error? }>((resolve) => waiting.set(lastId, resolve));
}

/** A handler's second argument takes a step to run just after its response. */
export function serve(handlers: Record<string, (params, after: (step: () => void) => void) => unknown>) {
  createInterface({ input: process.stdin })
    .on("close", () => process.exit())
    .on("line", async (line) => {
      const { id, method, params, result, error } = JSON.parse(line);
      if (!method) return waiting.get(id)?.(result ?? { error });
      const steps: (() => void)[] = [];
      try {
        if (!handlers[method]) throw new RpcError(-32601, "Method not found");
        const reply = handlers[method](params, (step) => steps.push(step));
        if (id !== undefined) write({ id, result: reply instanceof Promise ? await reply : reply });
      } catch (thrown) {
        if (!(thrown instanceof RpcError)) throw thrown;
        write({ id, error: { code: thrown.code, message: thrown.message } });
      }
      for (const step of steps) step();
    });
}
