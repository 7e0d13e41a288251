import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { type Environment, userHome } from "../../os/environment.js";
import { makePrivateDirectory, realPathOf } from "../../os/files.js";
import type { Home } from "../../os/home.js";

// A sandboxed agent has a temporary folder, which also holds its toolchains' caches. No cache is shared, since
// whoever used it next would run what this agent had put there.

const CACHES = {
  npm_config_cache: "npm",
  YARN_CACHE_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  GOCACHE: "go-build",
  GOPATH: "go",
  GOMODCACHE: "go/pkg/mod",
  CARGO_HOME: "cargo",
};

/**
 * Makes the agent's temporary folder, and gives the variables that point its tools there. An agent that can download
 * nothing reads the user's own Go modules and crates instead.
 */
export function prepareScratch(home: Home, id: string, env: Environment, { online }: { online: boolean }): Environment {
  const isNew = !existsSync(home.temporaryDir(id));
  const TMPDIR = realPathOf(makePrivateDirectory(home.temporaryDir(id)));
  const caches = Object.fromEntries(
    Object.entries(CACHES).map(([name, folder]) => [name, join(TMPDIR, ".cache", folder)]),
  );
  // Only before the agent's first run: later it could have planted a link that these writes would follow.
  if (isNew) linkCargoFiles(env, caches.CARGO_HOME as string, online ? [] : ["registry", "git"]);
  const goPath = env.GOPATH?.split(":")[0] || join(userHome(env), "go");
  return { TMPDIR, ...caches, ...(!online && { GOMODCACHE: env.GOMODCACHE || join(goPath, "pkg/mod") }) };
}

function linkCargoFiles(env: Environment, cargoHome: string, downloads: string[]): void {
  const users = env.CARGO_HOME || join(userHome(env), ".cargo");
  mkdirSync(cargoHome, { recursive: true });
  for (const name of ["config.toml", "config", "bin", ...downloads]) {
    if (existsSync(join(users, name))) symlinkSync(join(users, name), join(cargoHome, name));
  }
}
