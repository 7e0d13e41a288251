import { spawn } from "node:child_process";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { AddedServer } from "../../config/mcp-server.js";
import { messageOf } from "../../contract/errors.js";
import { processEnvironment } from "../../os/environment.js";
import { LineTransport } from "../../os/streams/mcp-transport.js";
import { RELAYED_VARIABLE } from "../../providers/shared/mcp-relay.js";
import { Relay } from "./relay.js";

// A stdio MCP server that a provider starts in place of one from `--mcp-config`, and that passes messages on to it.

async function main(name: string): Promise<void> {
  const { [RELAYED_VARIABLE]: json = "", ...env } = processEnvironment();
  const server: AddedServer = JSON.parse(json);
  const client = new LineTransport(process.stdin, process.stdout);
  const relay = new Relay(client, server.relay ?? {});
  let upstream: Transport;
  if ("url" in server) {
    const { remoteTransport } = await import("./remote.js");
    upstream = remoteTransport(name, server, env, (id, thrown) => relay.fail(id, thrown));
    client.onclose = () => process.exit();
  } else {
    const child = spawn(server.command, server.args, {
      env: { ...env, ...server.env },
      stdio: ["pipe", "pipe", "inherit"],
    });
    child.on("error", quit);
    upstream = new LineTransport(child.stdout, child.stdin);
    client.onclose = () => child.stdin.end();
    process.on("SIGTERM", () => child.kill()).on("SIGINT", () => child.kill("SIGINT"));
  }
  upstream.onclose = () => process.stdout.write("", () => process.exit());
  await relay.start(upstream);
}

function quit(thrown: unknown): void {
  process.stderr.write(`${messageOf(thrown)}\n`, () => process.exit(1));
}

main(process.argv[2] ?? "").catch(quit);
