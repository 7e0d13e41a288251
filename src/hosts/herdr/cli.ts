import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { parseJson } from "../../os/json.js";
import { minimalEnvironment } from "../../os/programs.js";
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
import { runHost, viewerEnvironment } from "../shared/program.js";
import { Client, unreadable } from "./client.js";

/** Where herdr and the providers keep their settings. */
const LOCATES_SETTINGS = /^(?!HERDR_).*_(HOME|DIR)$/;
const INTEGRATION_LINE = /^([\w-]+): (not installed|current|outdated|needs repair)/gm;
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
  const settings = filterEnvironment(env, (name) => LOCATES_SETTINGS.test(name));
  const outcome = await runHost(options, herdrArguments(session, args), { ...minimalEnvironment(env), ...settings });
  if (outcome.ok) return outcome.stdout;
  throw new OrcrError("host_unavailable", `\`herdr ${args.join(" ")}\` failed: ${outcome.stderr.trim()}`, {
    hint: "orcr needs herdr 0.8.0 or later: see `herdr --version`, or use `--host headless`.",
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
  return {
    argv: [program, ...herdrArguments(session, args)],
    env: { ...viewerEnvironment(env), ...locationVariables(env) },
  };
}

/** The variables that decide where herdr keeps its sessions. */
export function locationVariables(env: Environment): Environment {
  return filterEnvironment(env, (name) => name === "HOME" || name === "XDG_CONFIG_HOME");
}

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
