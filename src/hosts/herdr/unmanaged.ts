import { OrcrError } from "../../contract/errors.js";
import { CALL_DEADLINE_MS, type DriverOptions, type UnmanagedAgent } from "../driver.js";
import { attachCommand, listSessions } from "./cli.js";
import { Client } from "./client.js";

/** `done` is idle that nobody has looked at yet. */
const STATUSES: Record<string, UnmanagedAgent["status"]> = {
  idle: "idle",
  done: "idle",
  working: "working",
  blocked: "blocked",
};

export async function unmanagedAgents(options: DriverOptions): Promise<UnmanagedAgent[]> {
  const others = (await listSessions(options)).filter(({ name, running }) => running && name !== options.session);
  const agents = others.map(({ name, socket_path }) => agentsIn({ ...options, session: name }, socket_path));
  return (await Promise.all(agents)).flat();
}

async function agentsIn(options: DriverOptions, socketPath: string): Promise<UnmanagedAgent[]> {
  const { session, deadlineMs = CALL_DEADLINE_MS } = options;
  const client = new Client({ session, socketPath, deadlineMs });
  const panes = await client.panes().catch((thrown: unknown) => {
    if (thrown instanceof OrcrError) return [];
    throw thrown;
  });
  return panes.flatMap(({ pane, info: { agent, agent_status, agent_session, cwd } }): UnmanagedAgent | [] => {
    if (!agent) return [];
    return {
      session,
      pane,
      provider: agent,
      status: STATUSES[agent_status] ?? "unknown",
      cwd: cwd ?? null,
      nativeSessionId: agent_session?.kind === "id" ? agent_session.value : null,
      read: () => client.read(pane),
      attachCommand: async (attach) => attachCommand(options, pane, attach),
    };
  });
}
