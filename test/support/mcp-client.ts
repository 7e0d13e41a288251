import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { RequestOptions } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { expect } from "vitest";
import type { SpawnOptions } from "./machine.js";
import { assertPublished } from "./published.js";
import type { World } from "./world.js";

/** The official client, on an `orcr mcp` of this world. */
export async function connectMcp(world: World, options: SpawnOptions = {}, flags = "") {
  const server = world.start(`mcp ${flags}`, options);
  const transport: Transport = {
    async start() {
      createInterface(server.child.stdout).on("line", (line) => transport.onmessage?.(JSON.parse(line)));
      server.child.on("close", () => transport.onclose?.());
    },
    send: async (message) => void server.child.stdin.write(`${JSON.stringify(message)}\n`),
    close: async () => void server.child.stdin.end(),
  };
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);

  /** The tool's envelope. */
  async function call(name: string, input: Record<string, unknown> = {}, request?: RequestOptions) {
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, request);
    const envelope = JSON.parse((content as { text: string }[])[0].text);
    assertPublished("envelope", envelope);
    expect(isError).toBe(!envelope.ok);
    return envelope;
  }
  return { ...server, client, call };
}
