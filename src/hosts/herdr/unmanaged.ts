import { z } from "zod/v3";
import { parseJson } from "../../os/json.js";
import { CALL_DEADLINE_MS, type DriverOptions, type OtherSession, type UnmanagedAgent } from "../shared/driver.js";
import { attachCommand, runHerdr } from "./cli.js";
import { Client } from "./client.js";
import { unreadable } from "./socket.js";

/** herdr says `done` of an idle agent whose pane nobody has looked at yet. */
const STATUSES: Record<string, UnmanagedAgent["status"]> = {
  idle: "idle",
  done: "idle",
  working: "working",
  blocked: "blocked",
};

const sessionList = z.object({
  sessions: z.array(z.object({ name: z.string(), running: z.boolean(), socket_path: z.string() })),
});

export async function otherSessions(options: DriverOptions): Promise<OtherSession[]> {
  const listed = sessionList.safeParse(parseJson(await runHerdr(options, ["session", "list", "--json"]))).data;
  if (!listed) throw unreadable("`session list`");
  const others = listed.sessions.filter(({ name, running }) => running && name !== options.session);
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
