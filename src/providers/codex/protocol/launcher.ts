import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { z } from "zod/v3";
import { realPathOf } from "../../../os/files.js";
import { readJsonFile } from "../../../os/json/json.js";
import type { Installation } from "../../shared/provider.js";

/** The launcher tells Codex which package manager installed it. Any but npm is left to the launcher to detect. */
const NPM_LAUNCHER = /^(?!.*\/\.(bun|pnpm|vite-plus)\/).*\/node_modules\/@openai\/codex\/bin\/codex\.js$/;
const CPUS: Record<string, string> = { x64: "x86_64", arm64: "aarch64" };
const SYSTEMS: Record<string, string> = { linux: "unknown-linux-musl", darwin: "apple-darwin" };

const layoutSchema = z.object({ layoutVersion: z.literal(1), entrypoint: z.string() });

/**
 * npm installs Codex as a Node script that starts a native program. This runs that program directly, as Codex's own
 * SDK does, with the variables that the script would add. Any other command is left as it is.
 */
export function withoutLauncher({ command, cwd, env }: Installation): Installation {
  const [program = "", ...args] = command;
  const launcher = realPathOf(program);
  const native = NPM_LAUNCHER.test(launcher) ? nativeProgramOf(launcher) : null;
  if (native === null) return { command, cwd, env };
  const added = { CODEX_MANAGED_BY_NPM: "1", CODEX_MANAGED_PACKAGE_ROOT: resolve(launcher, "../..") };
  return { command: [native, ...args], cwd, env: { ...env, ...added } };
}

function nativeProgramOf(launcher: string): string | null {
  const { platform, arch } = process;
  try {
    const manifest = createRequire(launcher).resolve(`@openai/codex-${platform}-${arch}/package.json`);
    const folder = join(dirname(manifest), "vendor", `${CPUS[arch]}-${SYSTEMS[platform]}`);
    const native = join(folder, layoutSchema.parse(readJsonFile(join(folder, "codex-package.json"))).entrypoint);
    return existsSync(native) ? native : null;
  } catch {
    // The package is missing, or is laid out in another way.
    return null;
  }
}
