import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { documentsIn } from "../../os/json/printed.js";
import {
  type AttachCommand,
  type AttachOptions,
  CALL_DEADLINE_MS,
  type DriverOptions,
  type HostIntegration,
  type OtherSession,
  type PaneRef,
  type UnmanagedAgent,
} from "../shared/driver.js";
import { runHost } from "../shared/program.js";
import { OLDEST } from "../shared/versions.js";
import { Client, type Endpoint, unreadable } from "./client.js";
import { attachEnvironment, commandEnvironment } from "./environment.js";

const INTEGRATION_LINE = /([\w-]+): (not installed|current|outdated|needs repair)/g;
const STATES: Record<string, HostIntegration["state"]> = {
  current: "current",
  outdated: "outdated",
  "needs repair": "broken",
};

/** Always with `--session`: without it, herdr run from one of the user's panes acts on that pane's session. */
export function herdrArguments(session: string, args: string[]): string[] {
  return ["--session", session, ...args];
}

export async function runHerdr(options: DriverOptions, args: string[]): Promise<string> {
  const { env, session } = options;
  const outcome = await runHost(options, herdrArguments(session, args), commandEnvironment(env));
  if (outcome.ok) return outcome.stdout;
  throw new OrcrError("host_unavailable", `\`herdr ${args.join(" ")}\` failed: ${outcome.stderr.trim()}`, {
    hint: `orcr needs herdr ${OLDEST.herdr} or later: see \`herdr --version\`, or use \`--host headless\`.`,
  });
}

export async function listIntegrations(options: DriverOptions): Promise<Record<string, HostIntegration>> {
  const lines = [...(await runHerdr(options, ["integration", "status"])).matchAll(INTEGRATION_LINE)];
  if (lines.length === 0) throw unreadable("`integration status`");
  return Object.fromEntries(
    lines.map(([, provider, word = ""]) => {
      const state = STATES[word] ?? "missing";
      return [provider, { state, fix: state === "current" ? null : `herdr integration install ${provider}` }];
    }),
  );
}

export function attachCommand(
  { program, session, env }: DriverOptions,
  { terminal }: PaneRef,
  { takeover }: AttachOptions,
): AttachCommand {
  const args = ["terminal", "attach", terminal, ...(takeover ? ["--takeover"] : [])];
  return { argv: [program, ...herdrArguments(session, args)], env: attachEnvironment(env) };
}

/** herdr says `done` of an idle agent whose pane nobody has looked at yet. */
const STATUSES = new Map<string, UnmanagedAgent["status"]>([
  ["idle", "idle"],
  ["done", "idle"],
  ["working", "working"],
  ["blocked", "blocked"],
]);

const sessionList = z.object({
  sessions: z.array(z.object({ name: z.string(), running: z.boolean(), socket_path: z.string() })),
});

/** Every session that is running, orcr's own too. */
export async function runningSessions(options: DriverOptions): Promise<Endpoint[]> {
  const [listed] = documentsIn(await runHerdr(options, ["session", "list", "--json"]), sessionList);
  if (!listed) throw unreadable("`session list`");
  const { deadlineMs = CALL_DEADLINE_MS } = options;
  return listed.sessions.flatMap(({ name, running, socket_path }) =>
    running ? { session: name, socketPath: socket_path, deadlineMs } : [],
  );
}

export async function otherSessions(options: DriverOptions): Promise<OtherSession[]> {
  const others = (await runningSessions(options)).filter(({ session }) => session !== options.session);
  return others.map((endpoint) => ({
    name: endpoint.session,
    agents: () => agentsIn({ ...options, session: endpoint.session }, new Client(endpoint)),
  }));
}

async function agentsIn(options: DriverOptions, client: Client): Promise<UnmanagedAgent[]> {
  const { panes } = await client.snapshot();
  return panes.flatMap(({ pane, info: { agent, agent_status, agent_session, cwd } }): UnmanagedAgent | [] => {
    if (!agent) return [];
    return {
      pane,
      provider: agent,
      status: STATUSES.get(agent_status) ?? "unknown",
      cwd: cwd ?? null,
      nativeSessionId: agent_session?.kind === "id" ? agent_session.value : null,
      read: () => client.read(pane),
      attachCommand: async (attach) => attachCommand(options, pane, attach),
    };
  });
}
