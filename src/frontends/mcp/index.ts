import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { CallToolResult, JSONRPCRequest, ProgressToken, ServerResult } from "@modelcontextprotocol/sdk/types.js";
import { choiceHint } from "../../contract/suggest.js";
import { stringifyExact } from "../../os/json/exact.js";
import { orcrVersion } from "../../os/processes/programs.js";
import { LineTransport } from "../../os/streams/mcp-transport.js";
import type { Call } from "../../services/runtime/call.js";
import { loadAllVerbs } from "../../verbs/catalog/index.js";
import { interruptionBy } from "../../verbs/catalog/interruption.js";
import { invoke } from "../../verbs/catalog/invoke.js";
import { briefEnvelope } from "../../verbs/shared/brief/index.js";
import { sharedInvocation } from "./invocation.js";
import { describeTools, instructionsFor, takeBrief, toolCalled, toolVerbs } from "./tools.js";

type RequestContext = Parameters<NonNullable<Server["fallbackRequestHandler"]>>[1];

/** JSON-RPC's codes. The SDK's module of constants and schemas would double the time that the server takes to start. */
const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
/** Well within the minute after which many clients give up on a call that has gone quiet. */
const HEARTBEAT_MS = 10_000;

/** Serves until the client hangs up or a signal comes. Either ends the calls in flight, as a signal ends a verb. */
export async function show(call: Call, options: { brief: boolean }): Promise<void> {
  const verbs = toolVerbs(await loadAllVerbs());
  const shared = sharedInvocation(call);
  const transport = new LineTransport(process.stdin, process.stdout);
  const inFlight = new Set<Promise<unknown>>();

  async function callTool({ id, params }: JSONRPCRequest, context: RequestContext): Promise<CallToolResult> {
    const { name, given } = toolCalled(params?.name, params?.arguments ?? {});
    const verb = verbs.get(name);
    if (name === "") throw rpcError(INVALID_PARAMS, 'Name a verb, as in {"verb": "agent ls"}.');
    if (!verb)
      throw rpcError(INVALID_PARAMS, `There is no tool named "${name}". ${choiceHint(name, [...verbs.keys()])}`);
    const { brief = options.brief || call.caller.agent !== null, input } = takeBrief(given);
    const token = params?._meta?.progressToken;
    using progress = token === undefined ? null : reportProgress(token, context);
    using interruption = interruptionBy([context.signal]);
    const invocation = { ...shared, signal: interruption.signal, progress: progress?.show ?? null };
    const { envelope, reported } = await invoke(verb, input, invocation);
    // A cancelled call gets no response.
    if (context.signal.aborted) reported(false);
    else transport.afterResponse(id, reported);
    const reader = { isScoped: call.caller.node !== null, isPerson: false, isToolCaller: true };
    const text = stringifyExact(brief && envelope ? briefEnvelope(envelope, reader) : envelope);
    return { content: [{ type: "text", text }], isError: !envelope?.ok };
  }

  const server = new Server(
    { name: "orcr", version: orcrVersion() },
    { capabilities: { tools: {} }, instructions: instructionsFor(call.caller) },
  );
  server.fallbackRequestHandler = async (request, context): Promise<ServerResult> => {
    if (request.method === "tools/list") return { tools: describeTools(verbs, call.caller) };
    if (request.method !== "tools/call") throw rpcError(METHOD_NOT_FOUND, "Method not found");
    const result = callTool(request, context);
    inFlight.add(result);
    return result.finally(() => inFlight.delete(result));
  };
  await new Promise<void>((resolve, reject) => {
    server.onclose = resolve;
    call.signal.addEventListener("abort", () => void server.close());
    if (call.signal.aborted) resolve();
    else server.connect(transport).catch(reject);
  });
  await Promise.allSettled(inFlight);
}

function rpcError(code: number, message: string): Error {
  return Object.assign(new Error(message), { code });
}

/** Tells the client what a call is waiting for, when that changes and now and then besides. */
function reportProgress(
  progressToken: ProgressToken,
  context: RequestContext,
): Disposable & { show(text: string): void } {
  let message: string | undefined;
  let sent = 0;
  const send = (): unknown =>
    context.sendNotification({
      method: "notifications/progress",
      params: { progressToken, progress: ++sent, message },
    });
  const heartbeat = setInterval(send, HEARTBEAT_MS);
  const show = (text: string): void => {
    if (text.trim() === message) return;
    message = text.trim();
    send();
  };
  return { show, [Symbol.dispose]: () => clearInterval(heartbeat) };
}
