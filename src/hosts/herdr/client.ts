import { writeSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { z } from "zod/v3";
import { messageOf, OrcrError, systemCode, toFailure } from "../../contract/errors.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { parseJson } from "../../os/json/json.js";
import { onLines } from "../../os/lines.js";
import { setActiveTimeout } from "../../os/time.js";
import { type Pane, PaneGone, type PaneRef } from "../shared/driver.js";
import { OLDEST } from "../shared/versions.js";
import {
  MINIMUM_PROTOCOL,
  OPERATIONS,
  type Operation,
  type PaneInfo,
  type Params,
  type Result,
  type Size,
} from "./operations.js";

/** One herdr session, orcr's or the user's, as its socket shows it. */
export class Client {
  private checkedProtocol = false;

  constructor(readonly endpoint: Endpoint) {}

  async call<Name extends Operation>(operation: Name, params: Params<Name>): Promise<Result<Name>> {
    if (!this.checkedProtocol) await this.handshake();
    return request(this.endpoint, operation, params);
  }

  /** Every pane, and the sizes that the session's tabs have room for. Empty when the session is not running. */
  async snapshot(): Promise<{ panes: { pane: Pane; info: PaneInfo }[]; sizes: Size[] }> {
    const listed = await this.call("list_panes", {}).catch(ignoring("not_running"));
    const { workspaces = [], panes = [], layouts = [] } = listed?.snapshot ?? {};
    const labels = new Map(workspaces.map(({ workspace_id, label }) => [workspace_id, label]));
    return {
      panes: panes.map((info) => ({ pane: toPane(info, labels.get(info.workspace_id) ?? info.workspace_id), info })),
      sizes: layouts.flatMap((tab) => tab.panes.map(({ rect }) => rect)),
    };
  }

  /** Finds the pane by its terminal, since after a restart herdr gives its old id and label to a plain shell. */
  async onPane<Value extends object>(ref: PaneRef, act: (pane: Pane) => Promise<Value>): Promise<Value> {
    const found = (await this.snapshot()).panes.find(({ pane }) => pane.terminal === ref.terminal);
    const result = found && (await act(found.pane).catch(ignoring("not_running", "pane_not_found")));
    if (!result) throw new PaneGone(ref);
    return result;
  }

  async read(ref: PaneRef): Promise<string> {
    const { read } = await this.onPane(ref, ({ id }) => this.call("read_screen", { pane_id: id, source: "detection" }));
    return read.text;
  }

  private async handshake(): Promise<void> {
    const { version, protocol } = await request(this.endpoint, "handshake", {});
    if (protocol < MINIMUM_PROTOCOL) {
      const message = `herdr ${version} speaks protocol ${protocol}, and orcr needs ${MINIMUM_PROTOCOL} or later.`;
      throw new OrcrError("protocol_mismatch", message, {
        hint: `Install herdr ${OLDEST.herdr} or later and run \`herdr session stop ${this.endpoint.session}\`, or use \`--host headless\`.`,
        details: { protocol, minimum_protocol: MINIMUM_PROTOCOL },
      });
    }
    this.checkedProtocol = true;
  }
}

export function toPane({ pane_id, terminal_id, label }: PaneInfo, workspace: string): Pane {
  return { id: pane_id, terminal: terminal_id, workspace, label: label ?? null };
}

/** herdr drops a longer line, and sends no error. */
const MAX_REQUEST_BYTES = 2 ** 20;
const CHECK_HINT = "Run `orcr status --check` to see how this herdr differs, or use `--host headless`.";

const reply = z.union([
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
  z.object({ result: z.object({ type: z.string() }).passthrough() }),
]);

export interface Endpoint {
  session: string;
  socketPath: string;
  deadlineMs: number;
}

/** Nothing listens on the session's socket, or its server is stopping and did nothing. */
class NotRunning extends OrcrError {
  constructor(session: string) {
    super("host_unavailable", `The herdr session ${session} is not running.`, { hint: "Try again." });
  }
}

/**
 * A handler for `catch` that gives undefined for these reasons. Each is one of herdr's error codes, or `not_running`,
 * or `dropped` for a connection that was closed with no answer.
 */
export function ignoring(...reasons: string[]): (thrown: unknown) => undefined {
  return (thrown) => {
    const reason = thrown instanceof NotRunning ? "not_running" : toFailure(thrown).details?.reason;
    if (!reasons.includes(String(reason))) throw thrown;
  };
}

export function unreadable(what: string): OrcrError {
  return new OrcrError("protocol_mismatch", `orcr can't read herdr's answer to ${what}.`, { hint: CHECK_HINT });
}

/** One operation, on a connection of its own: herdr answers one request on each. */
export async function request<Name extends Operation>(
  endpoint: Endpoint,
  operation: Name,
  params: Params<Name>,
): Promise<Result<Name>> {
  const { method, resultType, result } = OPERATIONS[operation];
  const line = `${JSON.stringify({ id: operation, method, params }, wellFormed)}\n`;
  if (Buffer.byteLength(line) > MAX_REQUEST_BYTES) {
    throw new OrcrError("unsupported", "herdr carries at most 1 MiB at a time, counted as JSON.", {
      hint: "Put the text in a file and name that in the prompt, or use `--host headless`.",
    });
  }
  const answer = reply.safeParse(parseJson(await exchange(endpoint, method, line))).data;
  if (answer && "error" in answer) {
    const { code: reason, message } = answer.error;
    if (reason === "server_unavailable" && message.includes("shutting down")) throw new NotRunning(endpoint.session);
    const code = reason === "invalid_request" || reason === "unknown_method" ? "protocol_mismatch" : "host_unavailable";
    throw new OrcrError(code, `herdr refused ${method}: ${message}`, { hint: CHECK_HINT, details: { method, reason } });
  }
  const parsed = result.safeParse(answer?.result);
  if (answer?.result.type !== resultType || !parsed.success) throw unreadable(method);
  return parsed.data;
}

function exchange({ session, socketPath, deadlineMs }: Endpoint, method: string, line: string): Promise<string> {
  const socket = connectAndSend(socketPath, Buffer.from(line));
  const cancelTimeout = setActiveTimeout(deadlineMs, () =>
    socket.destroy(new Error(`nothing came within ${deadlineMs} ms`)),
  );
  const unanswered = (why: string, details = {}): OrcrError =>
    new OrcrError("host_unavailable", `herdr didn't answer ${method}: ${why}.`, {
      hint: `If it stays stuck, run \`herdr session stop ${session}\` or kill that server. Either ends the agents in it.`,
      details: { method, ...details },
    });
  return new Promise<string>((resolve, reject) => {
    const dropped = (): void => reject(unanswered("it closed the connection", { reason: "dropped" }));
    onLines(socket, resolve);
    socket.on("error", (error) => {
      const code = systemCode(error);
      if (code === "ENOENT" || code === "ECONNREFUSED") reject(new NotRunning(session));
      else if (code === "ECONNRESET" || code === "EPIPE") dropped();
      else reject(unanswered(messageOf(error)));
    });
    socket.on("close", dropped);
  }).finally(() => {
    cancelTimeout();
    socket.destroy();
  });
}

/**
 * herdr sleeps for 100 ms if a request isn't there when it first looks, and Node holds a write back until its event loop
 * has reported the connection. A Unix socket connects at once, so this writes to the descriptor, where Node shows one.
 */
function connectAndSend(path: string, bytes: Buffer): Socket {
  const socket: Socket & { _handle?: { fd?: number } } = connect(path);
  const sent = ignoreErrors(() => writeSync(socket._handle?.fd ?? -1, bytes)) ?? 0;
  // Not end(): herdr takes a half-closed connection for a caller that gave up.
  if (sent < bytes.length) socket.write(bytes.subarray(sent));
  return socket;
}

/** JSON.stringify escapes half a surrogate pair, which a strict parser refuses. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? Buffer.from(value).toString() : value;
}
