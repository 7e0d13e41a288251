import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Session } from "./places.js";

/** An error that goes on the wire. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Calls a session as its user would, and gives the whole reply. */
export async function ask(socketPath: string, method: string, params: object = {}) {
  const socket = connect(socketPath);
  socket.write(`${JSON.stringify({ id: "ask", method, params })}\n`);
  return JSON.parse(await text(socket));
}

export function isRunning(socketPath: string) {
  return new Promise<boolean>((resolve) => {
    const socket = connect(socketPath, () => {
      socket.destroy();
      resolve(true);
    }).on("error", () => resolve(false));
  });
}

export interface Exchange {
  request: { id: string; method: string; params: Record<string, unknown> };
  reply: { id: string; result?: { type: string }; error?: { code: string } };
}

export function record({ records }: Session, exchange: Exchange) {
  appendFileSync(join(records, "traffic.jsonl"), `${JSON.stringify(exchange)}\n`);
}

/** Every request that the session has answered, across restarts. */
export function traffic({ records }: Session): Exchange[] {
  const file = join(records, "traffic.jsonl");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
