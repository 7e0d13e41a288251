import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { parseJson } from "../../../src/os/json/json.js";
import { type Method, PARAMS } from "./api.js";
import { serveClient } from "./clients.js";
import { Layout } from "./layout.js";
import { methods } from "./methods.js";
import { readSwitches, type Session } from "./places.js";
import { Terminals } from "./terminals.js";
import { ApiError, type Exchange, isRunning, record } from "./wire.js";

const MAX_LINE_BYTES = 2 ** 20;
const LINE_DEADLINE_MS = 5000;
const READ_PAUSE_MS = 100;
const STOPPING_MS = 50;

/** Stays in the foreground. Each attempt adds its pid to `starts` among the session's records. */
export async function serve(session: Session) {
  for (const folder of [session.dir, session.records]) mkdirSync(folder, { recursive: true });
  appendFileSync(join(session.records, "starts"), `${process.pid}\n`);
  if (readSwitches(process.env).failToStart) throw new Error("told not to start");
  if (await isRunning(session.socket)) throw new Error("a server is already running");
  for (const socket of [session.socket, session.clientSocket]) rmSync(socket, { force: true });
  const server = createServer().listen(session.socket);
  await once(server, "listening");

  const layout = new Layout(session, new Terminals(session));
  layout.restore();
  const clients = createServer((socket) => serveClient(layout, socket)).listen(session.clientSocket);
  let stopping = false;
  const stop = async () => {
    stopping = true;
    do await sleep(STOPPING_MS);
    while (readSwitches(process.env).slowToStop);
    for (const { terminal } of layout.panes) layout.terminals.close(terminal);
    clients.close();
    server.close();
    process.exit(0);
  };
  server.on("connection", async (socket) => {
    const line = await readLine(socket);
    if (line === null) return socket.destroy();
    const request = parseJson(line) as Exchange["request"];
    if (readSwitches(process.env).hang?.includes(request?.method)) return;
    const reply = answer(layout, request, stopping);
    record(session, { request, reply });
    socket.end(`${JSON.stringify(reply)}\n`);
    if (request?.method === "server.stop" && !stopping) await stop();
  });
  // A test that removes its directory leaves no server behind.
  setInterval(() => existsSync(session.socket) || process.exit(0), 500);
}

function answer(layout: Layout, request: Exchange["request"] | undefined, stopping: boolean) {
  const method = request?.method as Method;
  const params = PARAMS[method]?.safeParse(request?.params).data;
  if (typeof request?.id !== "string" || !params) {
    return { id: "", error: { code: "invalid_request", message: "invalid request" } };
  }
  try {
    const refusal = readSwitches(process.env).refuse?.[method];
    if (refusal) throw new ApiError(refusal, "told to refuse");
    // These two are answered without the rest of the server, and so also while that is stopping.
    if (method === "ping" || method === "server.stop") return { id: request.id, result: methods(layout)[method]({}) };
    if (stopping) throw new ApiError("server_unavailable", "server is shutting down");
    layout.refresh();
    const result = methods(layout)[method](params as never);
    layout.save();
    return { id: request.id, result };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { id: request.id, error: { code: error.code, message: error.message } };
  }
}

/**
 * Only the first line counts. Null if it is too long or too slow. herdr doesn't wait on a connection: whenever it finds
 * nothing to read, it sleeps.
 */
async function readLine(socket: Socket) {
  const deadline = Date.now() + LINE_DEADLINE_MS;
  let received = Buffer.alloc(0);
  socket.on("error", () => {}).on("data", (chunk) => (received = Buffer.concat([received, chunk])));
  if (readSwitches(process.env).lateRequests) await sleep(READ_PAUSE_MS);
  for (;;) {
    const before = received.length;
    // Two rounds of the event loop are sure to include a read.
    for (const _ of [1, 2]) await setImmediate();
    const end = received.indexOf("\n");
    if ((end === -1 ? received.length : end) > MAX_LINE_BYTES) return null;
    if (end !== -1) return received.subarray(0, end).toString();
    if (socket.destroyed || Date.now() > deadline) return null;
    if (received.length === before) await sleep(READ_PAUSE_MS);
  }
}
