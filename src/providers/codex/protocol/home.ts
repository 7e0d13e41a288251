import { join, resolve } from "node:path";
import { userHome } from "../../../os/environment.js";
import { namesIn } from "../../../os/files.js";
import type { Installation } from "../../shared/provider.js";

export function codexHome({ env, cwd }: Installation): string {
  return resolve(cwd, env.CODEX_HOME || join(userHome(env), ".codex"));
}

/** A rollout's path is sessions/YEAR/MONTH/DAY/FILE. */
export function sessionsDirOf(rollout: string): string {
  return resolve(rollout, "../../../..");
}

/** The paths of a thread's rollouts, at any depth in the folder. */
export function rolloutsOf(folder: string, threadId: string): string[] {
  const names = namesIn(folder, { recursive: true });
  return names.filter((name) => name.endsWith(`-${threadId}.jsonl`)).map((name) => join(folder, name));
}
