import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { parseJson } from "../../../src/os/json.js";
import { type Method, PARAMS } from "./api.js";
import { Layout } from "./layout.js";
import { methods } from "./methods.js";
import { readSwitches, type Session } from "./places.js";
import { Terminals } from "./terminals.js";
import { ApiError, type Exchange, isRunning, record } from "./wire.js";

const MAX_LINE_BYTES = 2 ** 20;
const LINE_DEADLINE_MS = 5000;

/** Stays in the foreground. Each attempt adds its pid to `starts` in the session's directory. */
export async function serve(session: Session) {
  mkdirSync(session.dir, { recursive: true });
  appendFileSync(join(session.dir, "starts"), `${process.pid}\n`);
  if (readSwitches(process.env).failToStart) throw new Error("told not to start");
  if (await isRunning(session.socket)) throw new Error("a server is already running");
  rmSync(session.socket, { force: true });
  const server = createServer().listen(session.socket);
  await once(server, "listening");

  const layout = new Layout(session, new Terminals(session));
  layout.restore();
  const stop = () => {
    for (const { terminal } of layout.panes) layout.terminals.close(terminal);
    server.close();
    process.exit(0);
  };
  server.on("connection", (socket) =>
    readLine(socket, (line) => {
      const request = parseJson(line) as Exchange["request"];
      if (readSwitches(process.env).hang?.includes(request?.method)) return;
      const reply = answer(layout, request);
      record(session, { request, reply });
      socket.end(`${JSON.stringify(reply)}\n`, request?.method === "server.stop" ? stop : undefined);
    }),
  );
  // A test that removes its directory leaves no server behind.
  setInterval(() => existsSync(session.socket) || process.exit(0), 500);
}

function answer(layout: Layout, request: Exchange["request"] | undefined) {
  const method = request?.method as Method;
  const params = PARAMS[method]?.safeParse(request?.params).data;
  if (typeof request?.id !== "string" || !params) {
    return { id: "", error: { code: "invalid_request", message: "invalid request" } };
  }
  try {
    const refusal = readSwitches(process.env).refuse?.[method];
    if (refusal) throw new ApiError(refusal, "told to refuse");
    if (method !== "ping") layout.refresh();
    const result = methods(layout)[method](params as never);
    layout.save();
    return { id: request.id, result };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { id: request.id, error: { code: error.code, message: error.message } };
  }
}

/** Only the first line counts. One that is too long or too slow gets no reply. */
function readLine(socket: Socket, onLine: (line: string) => void) {
  let received = Buffer.alloc(0);
  const deadline = setTimeout(() => socket.destroy(), LINE_DEADLINE_MS);
  socket.on("error", () => {});
  socket.on("data", (chunk) => {
    received = Buffer.concat([received, chunk]);
    const end = received.indexOf("\n");
    if ((end === -1 ? received.length : end) > MAX_LINE_BYTES) return void socket.destroy();
    if (end === -1) return;
    clearTimeout(deadline);
    socket.removeAllListeners("data");
    onLine(received.subarray(0, end).toString());
  });
}
