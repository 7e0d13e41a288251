import { z } from "zod/v3";
import type { Environment } from "../../os/environment.js";
import { parseJson } from "../../os/json.js";
import type { Setup } from "../acp/adapter.js";
import { requireKnownMajor, versionIn } from "../acp/versions.js";
import type { Installation } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import { outputOf } from "../shared/standalone.js";
import { AGENT, merged, withConfig } from "./config.js";
import { withoutProject } from "./project.js";
import { approveCommand, writeShell } from "./shell.js";
import { confineVersion1 } from "./version1.js";
import { awaitSubagents, confineVersion2 } from "./version2.js";

const VERSION_MS = 45_000;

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

export async function majorOf(installation: Installation): Promise<number> {
  return requireKnownMajor("opencode", versionIn(await outputOf(installation, ["--version"], VERSION_MS)), [1, 2]);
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
