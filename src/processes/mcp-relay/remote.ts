import { SSEClientTransport, SseError } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike, Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { RequestId } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod/v3";
import type { AddedServer } from "../../config/mcp-server.js";
import { LIMITS } from "../../contract/limits.js";
import type { Environment } from "../../os/environment.js";
import { parseJson } from "../../os/json/json.js";
import { runProgram } from "../../os/run.js";

type Remote = Extract<AddedServer, { url: string }>;
type Headers = Record<string, string>;

const UNAUTHORIZED = [401, 403];
const MAX_HELPER_CHARS = 2 ** 20;
const headersSchema = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t -~\x80-\xff]*$/));
const requestSchema = z.object({ id: z.union([z.string(), z.number()]), method: z.string() });

/** `onLost` is told of a request whose response broke off. */
export function remoteTransport(
  name: string,
  server: Remote,
  env: Environment,
  onLost: (id: RequestId, thrown: unknown) => void,
): Transport {
  let helperHeaders: Promise<Headers> | undefined;
  const attempt: FetchLike = async (url, init) => {
    helperHeaders ??= runHeadersHelper(name, server, env);
    const added = await helperHeaders.catch((thrown: unknown) => {
      helperHeaders = undefined;
      throw thrown;
    });
    const headers = new Headers(init?.headers);
    for (const [header, value] of Object.entries({ ...server.headers, ...added })) headers.set(header, value);
    return fetch(url, { ...init, headers });
  };
  const send: FetchLike = async (url, init) => {
    let response = await attempt(url, init);
    // A token may have expired.
    if (server.relay?.helper && UNAUTHORIZED.includes(response.status)) {
      helperHeaders = undefined;
      await response.body?.cancel();
      response = await attempt(url, init);
    }
    const request = requestSchema.safeParse(parseJson(String(init?.body))).data;
    if (request)
      response
        .clone()
        .arrayBuffer()
        .catch((thrown: unknown) => onLost(request.id, thrown));
    return response;
  };
  if (!server.relay?.sse) return new StreamableHTTPClientTransport(new URL(server.url), { fetch: send });
  const transport = new SSEClientTransport(new URL(server.url), { fetch: send });
  // Its session ends with its stream, and a new stream would be one that nobody has initialized.
  transport.onerror = (error) => error instanceof SseError && void transport.close();
  return transport;
}

/** Runs the `headersHelper` with the variables that Claude Code sets. Its output is secret, so no error quotes it. */
async function runHeadersHelper(name: string, { url, relay }: Remote, agentEnv: Environment): Promise<Headers> {
  if (!relay?.helper) return {};
  const { command, cwd } = relay.helper;
  const env = {
    CLAUDE_PLUGIN_ROOT: cwd,
    CLAUDE_PROJECT_DIR: cwd,
    ...agentEnv,
    CLAUDE_CODE_MCP_SERVER_NAME: name,
    CLAUDE_CODE_MCP_SERVER_URL: url,
  };
  let stdout = "";
  // It is streamed so as not to wait for a daemon that the helper leaves behind, which may hold the pipe.
  const onOutput = (text: string): void => {
    if (stdout.length <= MAX_HELPER_CHARS) stdout += text;
  };
  const argv = ["/bin/sh", "-c", `exec 2>/dev/null\n${command}`];
  const { ok } = await runProgram(argv, { cwd, env, timeoutMs: LIMITS.headers_helper_ms, onOutput });
  const headers = ok && stdout.length <= MAX_HELPER_CHARS && headersSchema.safeParse(parseJson(stdout)).data;
  if (headers) return headers;
  throw new Error(`The headersHelper of ${name} failed, took too long, or printed no JSON object of headers.`);
}
