import { type McpServer, RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import type { Launch } from "../session.js";
import type { AcpConnection } from "./connection.js";
import { describeError, obstacleIn } from "./endings.js";

export interface NativeSession {
  id: string;
  /** The agent's response, which lists the session's settings. */
  opened: unknown;
}

const createdSchema = z.object({ sessionId: z.string() });

/** Opens, resumes or forks the agent's session. When this resolves, any replay is over. */
export async function openNativeSession(connection: AcpConnection, launch: Launch): Promise<NativeSession> {
  const { agent, name } = connection;
  const { agentCapabilities: can = {} } = await connection.initialize();
  const mcpServers = describeServers(launch.mcpServers);
  if (!can.mcpCapabilities?.http && mcpServers.some((server) => "url" in server)) {
    throw new OrcrError("unsupported", `${name} can't reach an MCP server by URL.`, {
      hint: "Give the server as a command.",
    });
  }
  const place = { cwd: launch.cwd, mcpServers };
  if (launch.session.mode === "new") return created(name, await agent.request("session/new", place));

  const { mode, id } = launch.session;
  const gone = (reason: string): OrcrError =>
    new OrcrError("continuity_unverified", `${name} can't ${mode} session ${id}: ${reason}`, {
      hint: "Start a new agent, and put what it needs to know in the prompt.",
      details: { session_id: id },
    });
  const method =
    mode === "fork"
      ? can.sessionCapabilities?.fork && "session/fork"
      : (can.sessionCapabilities?.resume && "session/resume") || (can.loadSession && "session/load");
  if (!method) throw gone("it doesn't advertise that ability");
  const opened = await agent.request(method, { sessionId: id, ...place }).catch((thrown: unknown) => {
    throw thrown instanceof RequestError && !obstacleIn(thrown) ? gone(describeError(thrown)) : thrown;
  });
  await connection.catchUp();
  if (mode === "fork") return created(name, opened);
  const other = createdSchema.safeParse(opened).data?.sessionId ?? id;
  if (other !== id) throw gone(`it opened ${other} instead`);
  return { id, opened };
}

function created(name: string, opened: unknown): NativeSession {
  const id = createdSchema.safeParse(opened).data?.sessionId;
  if (id) return { id, opened };
  throw new OrcrError("protocol_mismatch", `${name} opened a session and gave no id for it.`, {
    hint: "Check that its command speaks the Agent Client Protocol.",
  });
}

function describeServers(servers: Launch["mcpServers"]): McpServer[] {
  const pairs = (record: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(record).map(([name, value]) => ({ name, value }));
  return Object.entries(servers).map(([name, server]) =>
    "url" in server
      ? { type: "http", name, url: server.url, headers: pairs(server.headers) }
      : { name, command: server.command, args: server.args, env: pairs(server.env) },
  );
}
