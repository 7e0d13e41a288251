import { type McpServer, RequestError } from "@agentclientprotocol/sdk/unstable";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import type { TranscriptSource } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import type { Adapter } from "./adapter.js";
import type { AcpConnection } from "./connection.js";
import { describeError, obstacleIn } from "./endings.js";
import { requireKnownMajor } from "./versions.js";

export interface NativeSession {
  id: string;
  /** The agent's response, which lists the session's settings. */
  opened: unknown;
  /** The agent's. */
  version: string | null;
}

const createdSchema = z.object({ sessionId: z.string() });

/** Opens or resumes the agent's session. When this resolves, any replay is over. */
export async function openNativeSession(
  connection: AcpConnection,
  { majors, escapeSetting }: Adapter,
  launch: Launch,
): Promise<NativeSession> {
  const { agent, name } = connection;
  const { agentCapabilities: can = {}, agentInfo } = await connection.initialize();
  const version = agentInfo?.version ?? null;
  if (majors && launch.bounds) requireKnownMajor(name, version, majors);
  const mcpServers = describeServers(launch.mcpServers, escapeSetting);
  if (!can.mcpCapabilities?.http && mcpServers.some((server) => "url" in server)) {
    throw new OrcrError("unsupported", `${name} can't reach an MCP server by URL.`, {
      hint: "Give the server as a command.",
    });
  }
  const place = { cwd: launch.cwd, mcpServers };
  if (launch.session.mode === "new") return { ...created(name, await agent.request("session/new", place)), version };

  const { id } = launch.session;
  const method = (can.sessionCapabilities?.resume && "session/resume") || (can.loadSession && "session/load");
  if (!method) throw gone(name, id, "it doesn't advertise session/load");
  const opened = await agent.request(method, { sessionId: id, ...place }).catch((thrown: unknown) => {
    throw thrown instanceof RequestError && !obstacleIn(thrown) ? gone(name, id, describeError(thrown)) : thrown;
  });
  await connection.catchUp();
  const other = createdSchema.safeParse(opened).data?.sessionId ?? id;
  if (other !== id) throw gone(name, id, `it opened ${other} instead`);
  return { id, opened, version };
}

/** Gives the id of the copy. */
export async function forkNativeSession(connection: AcpConnection, source: TranscriptSource): Promise<string> {
  const { agent, name } = connection;
  const { sessionId, cwd } = source;
  try {
    await connection.initialize();
    return created(name, await agent.request("session/fork", { sessionId, cwd, mcpServers: [] })).id;
  } catch (thrown) {
    throw thrown instanceof RequestError ? gone(name, sessionId, describeError(thrown)) : thrown;
  }
}

function gone(name: string, id: string, reason: string): OrcrError {
  return new OrcrError("continuity_unverified", `${name} can't open session ${id}: ${reason}`, {
    hint: "Start a new agent, and put what it needs to know in the prompt.",
    details: { session_id: id },
  });
}

function created(name: string, opened: unknown): Omit<NativeSession, "version"> {
  const id = createdSchema.safeParse(opened).data?.sessionId;
  if (id) return { id, opened };
  throw new OrcrError("protocol_mismatch", `${name} opened a session and gave no id for it.`, {
    hint: "Check that its command speaks the Agent Client Protocol.",
  });
}

function describeServers(servers: Launch["mcpServers"], spell = (value: string): string => value): McpServer[] {
  const pairs = (record: Record<string, string>): { name: string; value: string }[] =>
    Object.entries(record).map(([name, value]) => ({ name, value: spell(value) }));
  return Object.entries(servers).map(([name, server]) =>
    "url" in server
      ? { type: "http", name, url: server.url, headers: pairs(server.headers) }
      : { name, command: server.command, args: server.args, env: pairs(server.env) },
  );
}
