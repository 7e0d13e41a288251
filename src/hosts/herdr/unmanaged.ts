import { CALL_DEADLINE_MS, type DriverOptions, type OtherSession, type UnmanagedAgent } from "../shared/driver.js";
import { attachCommand, listSessions } from "./cli.js";
import { Client } from "./client.js";

/** herdr says `done` of an idle agent whose pane nobody has looked at yet. */
const STATUSES: Record<string, UnmanagedAgent["status"]> = {
  idle: "idle",
  done: "idle",
  working: "working",
  blocked: "blocked",
};

export async function otherSessions(options: DriverOptions): Promise<OtherSession[]> {
  const others = (await listSessions(options)).filter(({ name, running }) => running && name !== options.session);
  return others.map(({ name, socket_path }) => ({
    name,
    agents: () => agentsIn({ ...options, session: name }, socket_path),
  }));
}

async function agentsIn(options: DriverOptions, socketPath: string): Promise<UnmanagedAgent[]> {
  const { session, deadlineMs = CALL_DEADLINE_MS } = options;
  const client = new Client({ session, socketPath, deadlineMs });
  const panes = await client.panes();
  return panes.flatMap(({ pane, info: { agent, agent_status, agent_session, cwd } }): UnmanagedAgent | [] => {
    if (!agent) return [];
    return {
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
