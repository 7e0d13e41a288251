import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { type Environment, userHome } from "../../os/environment.js";
import { realPathOf } from "../../os/files.js";
import { isObject, parseJson } from "../../os/json/json.js";
import type { Setup } from "../acp/adapter.js";
import { merged, readConfig } from "../acp/confinement.js";
import { refuseUntrusted, requireKnownMajor } from "../acp/setup.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import { versionOf } from "../shared/standalone.js";
import { AGENT, awaitSubagents, configsIn, confineVersion1, confineVersion2, withConfig } from "./config.js";
import { approveCommand, writeShell } from "./shell.js";

const VERSION_MS = 45_000;
/** Version 1 prints the number alone. A date has a longer first part. */
const VERSION_LINE = /(?:opencode v)?(\d{1,3}\.\d+\.\d+(?:[-+][\w.+-]+)?)/;

/** Version 1 would otherwise end the turn at a denial, before the model hears of it. */
const GO_ON = { experimental: { continue_loop_on_deny: true } };

const commandSchema = z.object({ command: z.string() });

export async function setUp(launch: Launch, folder: string): Promise<Setup> {
  const { bounds, loadsProject, env } = launch;
  if (!bounds) return { env: unconfined(env, folder), readsInstructions: true };
  const major = await majorOf(launch);
  const isolated = loadsProject ? launch : withoutProject(launch, major);
  const config = [
    major === 1 ? { ...GO_ON, ...confineVersion1(launch) } : confineVersion2(launch, folder),
    { shell: writeShell(folder, [...bounds.withheld, "OPENCODE_CONFIG_CONTENT"]) },
  ];
  return {
    env: { ...isolated.env, ...withConfig(isolated.env, ...config) },
    mode: AGENT,
    onAllowed({ kind, rawInput }) {
      const command = commandSchema.safeParse(rawInput).data?.command;
      if (kind === "execute" && command !== undefined) approveCommand(folder, command);
    },
  };
}

export function isVersion1(version: string | null): boolean {
  return version?.startsWith("1.") === true;
}

export function installedVersion(installation: Installation): Promise<string | null> {
  return versionOf(installation, VERSION_LINE, VERSION_MS);
}

export async function majorOf(installation: Installation): Promise<number> {
  const version = await installedVersion(installation);
  if (version !== null) return requireKnownMajor("opencode", version, [1, 2]);
  throw new OrcrError("unsupported", "orcr can't tell which version of opencode is installed.", {
    hint: "Check that its `--version` works, and that a wrapper around it prints no other version on a line of its own.",
    details: { provider: "opencode", version },
  });
}

/** The variables for `bypass`. They allow what opencode would ask about, since a version 1 subagent that asks hangs. */
function unconfined(env: Environment, folder: string): Environment {
  const inherited = parseJson(env.OPENCODE_PERMISSION ?? "");
  const rules = merged(inherited, { read: "allow", external_directory: "allow", doom_loop: "allow" });
  return {
    OPENCODE_PERMISSION: JSON.stringify(rules),
    OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "false",
    ...withConfig(env, GO_ON, awaitSubagents(folder)),
  };
}

/** What version 1 runs or downloads from a project's config even when it is told to leave that out. */
const ALWAYS_LOADED = ["plugin", "plugins", "reference", "references"];

/** Gives the installation with variables that keep it from the project's settings, or throws where none can. */
export function withoutProject<Source extends Installation>(source: Source, major: number): Source {
  if (major === 1) refuseUntrusted("opencode 1", pluginsAbove(source), "opencode 2 or another provider");
  const env = {
    ...source.env,
    // Those that the user has turned on would run the project's programs, with its settings.
    ...withConfig(source.env, { formatter: false, lsp: false }),
    OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    OPENCODE_CONFIG_PROJECT_DISABLE: "1",
  };
  return { ...source, env };
}

/** The plugins that it would load, up to the root of the repository or file system. Those in HOME are the user's. */
function pluginsAbove({ cwd, env }: Installation): string[] {
  const found: string[] = [];
  const names = (config: unknown): boolean => isObject(config) && ALWAYS_LOADED.some((key) => key in config);
  for (let folder = cwd; ; folder = dirname(folder)) {
    if (folder !== realPathOf(userHome(env))) {
      const own = join(folder, ".opencode");
      found.push(...[join(own, "plugin"), join(own, "plugins")].filter(existsSync));
      found.push(...[folder, own].flatMap(configsIn).filter((file) => names(readConfig(file))));
    }
    if (folder === dirname(folder) || existsSync(join(folder, ".git"))) return found;
  }
}
