import { randomUUID } from "node:crypto";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { Home } from "../../os/home.js";
import { versionIn } from "../../os/json/printed.js";
import { releasePlaceholders } from "../../os/placeholders/placeholders.js";
import { ProcessFamily, runInFamily } from "../../os/processes/family.js";
import type { Installation } from "./provider.js";

/**
 * Runs a provider outside any turn, as for a probe, a fork or a replay. No runner cleans up after those, so this stops
 * the processes that `work` started and releases their placeholders, however it ends.
 */
export async function runStandalone<Source extends Installation, Result>(
  source: Source,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  const [home, token] = [new Home(source.env), randomUUID()];
  try {
    return await work({ ...source, env: { ...source.env, [LAUNCH_VARIABLE]: token } });
  } finally {
    await new ProcessFamily(home, token, { startedHere: true }).stop();
    releasePlaceholders(home, token);
  }
}

/** The provider's output for these arguments, or nothing if it takes over `ms`. Call it within `runStandalone`. */
export async function outputOf({ command, cwd, env }: Installation, args: string[], ms: number): Promise<string> {
  return (await runInFamily([...command, ...args], { cwd, env, timeoutMs: ms })).stdout;
}

/** What `--version` prints, in the `form` that `versionIn` takes. A wrapper that fails may name a version that it lacks. */
export async function versionOf({ command, cwd, env }: Installation, form: RegExp, ms: number): Promise<string | null> {
  const { ok, stdout } = await runInFamily([...command, "--version"], { cwd, env, timeoutMs: ms });
  return ok ? versionIn(stdout, form) : null;
}
