import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import picomatch from "picomatch";
import type { RelaySettings } from "../../config/mcp-server.js";
import { messageOf } from "../../contract/errors.js";
import { isObject } from "../../os/json/json.js";

const INTERNAL_ERROR = -32603;

/** Passes messages both ways. A tool that is turned off is neither listed nor called. */
export class Relay {
  /** The method of each request that awaits its response. */
  private readonly open = new Map<RequestId, string>();

  constructor(
    private readonly client: Transport,
    private readonly settings: RelaySettings,
  ) {}

  async start(server: Transport): Promise<void> {
    this.client.onmessage = (message) => this.toServer(message, server);
    server.onmessage = (message) => this.toClient(message, server);
    await server.start();
    await this.client.start();
  }

  /** Answers a request that the server won't, so that its caller doesn't wait for ever. */
  fail(id: RequestId, thrown: unknown): void {
    if (!this.open.delete(id)) return;
    void this.client.send({ jsonrpc: "2.0", id, error: { code: INTERNAL_ERROR, message: messageOf(thrown) } });
  }

  private toServer(message: JSONRPCMessage, server: Transport): void {
    const id = "method" in message && "id" in message ? message.id : undefined;
    const fail = (thrown: unknown): unknown => id !== undefined && this.fail(id, thrown);
    if ("method" in message && id !== undefined) this.open.set(id, message.method);
    if ("method" in message && message.method === "tools/call" && !this.allows(message.params))
      fail("That tool is turned off in the MCP config.");
    else server.send(message).catch(fail);
  }

  private toClient(message: JSONRPCMessage, server: Transport): void {
    if (!("method" in message) && message.id !== undefined) {
      const method = this.open.get(message.id);
      this.open.delete(message.id);
      const result = "result" in message ? message.result : {};
      if (method === "initialize") server.setProtocolVersion?.(String(result.protocolVersion));
      if (method === "tools/list" && Array.isArray(result.tools))
        result.tools = result.tools.filter((tool) => this.allows(tool));
    }
    void this.client.send(message);
  }

  private allows(tool: unknown): boolean {
    const { enabledTools = ["*"], disabledTools = [] } = this.settings;
    const name = isObject(tool) ? tool.name : undefined;
    if (typeof name !== "string") return false;
    const fits = (pattern: string): boolean => picomatch.isMatch(name, pattern, { bash: true, dot: true });
    return enabledTools.some(fits) && !disabledTools.some(fits);
  }
}
