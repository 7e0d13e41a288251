import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { type Action, type Conversation, nextAction } from "./script.js";

/** One vendor's wire format. */
export interface Dialect {
  accepts(url: string): boolean;
  /** Whether the CLI asks for a title, which is no part of the conversation and isn't recorded. */
  wantsTitle?(headers: IncomingMessage["headers"], body: unknown): boolean;
  read(body: unknown): Conversation;
  reply(action: Action, response: ServerResponse, body: unknown): void;
}

export interface ModelRequest extends Conversation {
  url: string;
  headers: IncomingMessage["headers"];
  body: unknown;
}

/** How an API can fail, whatever it is asked. `limit` is a usage limit, and the others pass. */
export type Fault = keyof typeof TRANSIENT_FAULTS | "cut" | "limit";

/** Each has Anthropic's `type` and OpenAI's `code`. */
const TRANSIENT_FAULTS = {
  429: { type: "rate_limit_error", code: "rate_limit_exceeded", message: "Too many requests" },
  500: { type: "api_error", code: "server_error", message: "Internal server error" },
  529: { type: "overloaded_error", code: "server_is_overloaded", message: "Overloaded" },
};

const TITLE: Action = { type: "text", text: '{"title":"A task"}' };

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;

/** A scripted model on loopback. A test may set `intercept` to answer a request itself, returning true if it did. */
export async function startModelServer(dialects: Dialect[]) {
  let playlist: (Action | "silence")[] = [];
  const faults = new Map<Dialect, (Fault | null)[]>();
  const server = createServer(async (incoming, response) => {
    const url = incoming.url ?? "";
    const dialect = dialects.find((candidate) => incoming.method === "POST" && candidate.accepts(url));
    if (!dialect) return void response.writeHead(404).end();
    const gone = new AbortController();
    response.once("close", () => gone.abort());
    try {
      const body = JSON.parse(await text(incoming));
      if (dialect.wantsTitle?.(incoming.headers, body)) return dialect.reply(TITLE, response, body);
      const request = { url, headers: incoming.headers, body, ...dialect.read(body) };
      model.requests.push(request);
      if (await model.intercept?.(request, response)) return;
      const fault = nextOf(faults.get(dialect) ?? []);
      if (fault) return sendFault(fault, dialect, response, body);
      const played = nextOf(playlist);
      if (played === "silence") return;
      const { delayMs, action } = played ? { delayMs: 0, action: played } : nextAction(request);
      if (delayMs > 0) await sleep(delayMs, undefined, { signal: gone.signal });
      dialect.reply(action, response, body);
    } catch (error) {
      if (!gone.signal.aborted && !incoming.errored) throw error;
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const model = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [] as ModelRequest[],
    intercept: null as ((request: ModelRequest, response: ServerResponse) => boolean | Promise<boolean>) | null,
    /** Answers the next requests with these, and all later ones with the last. With none, it obeys prompts again. */
    play(...replies: typeof playlist) {
      playlist = replies;
    },
    /** Fails the next requests like this, and all later ones like the last. Null lets one through. */
    fail(how: (Fault | null)[], only?: Dialect) {
      for (const dialect of only ? [only] : dialects) faults.set(dialect, [...how]);
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}

const nextOf = <Item>(list: Item[]) => (list.length > 1 ? list.shift() : list[0]);

function sendFault(fault: Fault, dialect: Dialect, response: ServerResponse, body: unknown) {
  if (fault === "limit") dialect.reply({ type: "error", kind: "limit", message: "Usage limit" }, response, body);
  else if (fault === "cut") response.socket?.destroy();
  else sendJson(response, fault, { type: "error", error: TRANSIENT_FAULTS[fault] });
}

/** Answers with server-sent events, each named after its `type` if it has one. */
export function sendEvents(response: ServerResponse, events: object[]) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    response.write(`${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}

export function sendJson(response: ServerResponse, status: number, body: object, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
