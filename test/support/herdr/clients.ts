// herdr's second socket, for programs that draw. Its real protocol is binary and private, so this one is JSON lines.
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import type { Layout, Pane } from "./layout.js";
import type { Session, Size } from "./places.js";

/** The server's side. The first line says what the client is, and a controller's further lines are commands. */
export function serveClient(layout: Layout, socket: Socket) {
  const lines = createInterface(socket).on("error", () => {});
  lines.once("line", (first) => {
    const { target, size } = JSON.parse(first) as { target?: string; size: Size };
    if (target === undefined) return join(layout, socket, size);
    layout.refresh();
    const pane = layout.panes.find(({ id, terminal }) => [id, terminal].includes(target));
    if (!pane) return socket.end(`${JSON.stringify({ type: "terminal.closed", reason: "not found" })}\n`);
    layout.terminals.resize(pane.terminal, size);
    lines.on("line", (line) => control(pane, JSON.parse(line)));
    lines.on("close", () => fitToClient(layout));
  });
}

function join(layout: Layout, socket: Socket, size: Size) {
  const client = { size, show: (line: string) => socket.write(`${line}\n`) };
  layout.clients.push(client);
  socket.on("close", () => layout.clients.splice(layout.clients.indexOf(client), 1));
  fitToClient(layout);
  client.show("attached");
}

/** With no client, each pane keeps the size that it was last given. */
function fitToClient(layout: Layout) {
  if (layout.clients.length === 0) return;
  layout.refresh();
  for (const { terminal } of layout.panes) layout.terminals.resize(terminal, layout.area);
}

function control(pane: Pane, { type, direction, lines }: { type: string; direction: string; lines: number }) {
  if (type === "terminal.scroll") {
    pane.scrolled = Math.max(0, (pane.scrolled ?? 0) + (direction === "up" ? lines : -lines));
  }
}

/** `session attach`. It draws nothing: it prints its notifications, and takes its size from COLUMNS and LINES. */
export async function attachSession(session: Session) {
  const { COLUMNS = 120, LINES = 40 } = process.env;
  await open(session, { size: { cols: Number(COLUMNS), rows: Number(LINES) } });
}

/** `terminal session control`, which holds one terminal until its input ends. */
export async function controlTerminal(session: Session, args: string[]) {
  const options = { cols: { type: "string", default: "120" }, rows: { type: "string", default: "40" } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [verb, target] = positionals;
  if (verb !== "control") throw new Error(`the stand-in has no command "terminal session ${verb}"`);
  process.stdin.pipe(await open(session, { target, size: { cols: Number(values.cols), rows: Number(values.rows) } }));
}

async function open({ clientSocket }: Session, hello: object) {
  const socket = connect(clientSocket);
  await once(socket, "connect");
  socket.write(`${JSON.stringify(hello)}\n`);
  socket.pipe(process.stdout);
  return socket;
}
