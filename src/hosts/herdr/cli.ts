import { OrcrError } from "../../contract/errors.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { minimalEnvironment } from "../../os/programs.js";
import type { AttachCommand, AttachOptions, DriverOptions, HostIntegration, PaneRef } from "../shared/driver.js";
import { runHost, viewerEnvironment } from "../shared/program.js";
import { unreadable } from "./socket.js";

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
