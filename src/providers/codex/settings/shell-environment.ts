import { join } from "node:path";
import { z } from "zod/v3";
import { SANDBOX_VARIABLE } from "../../../contract/variables.js";
import { filterEnvironment } from "../../../os/environment.js";
import { readOwnFile } from "../../../os/files.js";
import { secretVariables } from "../../../os/secrets/secrets.js";
import type { Launch } from "../../shared/session.js";
import { codexHome } from "../protocol/rollout.js";
import type { Overrides } from "./overrides.js";
import { isReadOnly } from "./permissions.js";
import { prepareStartupFile } from "./startup-file.js";

/** The user's lists of variables. `filters` is a newer spelling of the other two, and Codex takes only one spelling. */
export const shellPolicySchema = z.object({
  exclude: z.array(z.string()).nullish(),
  include_only: z.array(z.string()).nullish(),
  filters: z.record(z.string()).nullish(),
});
type ShellPolicy = z.infer<typeof shellPolicySchema>;

/** Which variables the agent's commands get, on top of the user's own policy. */
export function shellSettings(launch: Launch, user: ShellPolicy): Overrides {
  const { env, bounds } = launch;
  const withheld = bounds ? [...bounds.withheld, ...secretsInDotEnv(launch)] : [];
  const isPassed = (name: string): boolean => name === "PATH" || (name.startsWith("ORCR_") && !withheld.includes(name));
  const set = {
    // With SHLVL 0 a sandboxed bash mistakes its stdin for a remote login, and reads ~/.bashrc.
    SHLVL: "1",
    ...filterEnvironment(env, isPassed),
    ...(isReadOnly(launch) ? { [SANDBOX_VARIABLE]: "1" } : bounds?.shellEnv),
    ...(bounds?.sandboxed && {
      // Codex fails a whole command for one refused request, and npm would make one to look for an update.
      npm_config_update_notifier: "false",
      ...prepareStartupFile(launch, bounds),
    }),
  };
  return {
    // A login profile may reset PATH.
    allow_login_shell: false,
    // A snapshot is a file with all of Codex's own variables.
    ...(bounds && { "features.shell_snapshot": false }),
    shell_environment_policy: { set, ...listsOf(user, Object.keys(set), withheld) },
  };
}

/** The names of the secrets in Codex's `.env` file, which it adds to its own environment. */
function secretsInDotEnv(launch: Launch): string[] {
  const text = readOwnFile(join(codexHome(launch), ".env")) ?? "";
  const pairs = [...text.matchAll(/^\s*(?:export\s+)?(\w+)\s*=(.*)/gm)].map(([, name, value]) => [name, value]);
  return secretVariables(Object.fromEntries(pairs));
}

/** Codex drops what is excluded, adds `set`, and then keeps only what is included, if anything is. */
function listsOf(
  { exclude, include_only: included, filters }: ShellPolicy,
  kept: string[],
  dropped: string[],
): Overrides {
  if (!filters) {
    return {
      exclude: [...(exclude ?? []), ...dropped],
      ...(included?.length && { include_only: [...included, ...kept] }),
    };
  }
  const added = [
    ...(Object.values(filters).includes("include") ? kept.map((name) => [name, "include"]) : []),
    ...dropped.map((name) => [name.toUpperCase(), "exclude"]),
  ];
  return { filters: Object.fromEntries(added) };
}
