import { userInfo } from "node:os";
import { basename, join } from "node:path";
import type { Environment } from "../../../os/environment.js";
import { findProgram } from "../../../os/executable.js";
import { isDirectory, writePrivateFile } from "../../../os/files.js";
import { sha256 } from "../../../os/hash.js";
import { Home } from "../../../os/home.js";
import { ignoreErrors } from "../../../os/ignore-errors.js";
import type { Bounds } from "../../shared/bounds.js";
import { proxyRouting } from "../../shared/sandbox.js";
import type { Launch } from "../../shared/session.js";
import { isReadOnly } from "./permissions.js";

// Two variables of a command can be set only from inside Codex's sandbox, by a file that bash and zsh run first.
// NO_PROXY is one, as Codex sets it after any policy. TMPDIR is the other: Codex's sandboxes tell each other through
// it which placeholders they use. If each had its own, one would remove a placeholder that another is mounting over.

const OWN_TMPDIR = '\nexport TMPDIR="$ORCR_TMPDIR"; unset ORCR_TMPDIR\n';

/** Writes the start-up file, if the agent's commands need one, and gives the variables that go with it. */
export function prepareStartupFile(launch: Launch, bounds: Bounds): Environment {
  const { TMPDIR } = bounds.shellEnv;
  const setsTmpdir = TMPDIR !== undefined && !isReadOnly(launch) && sharesPlaceholders(launch);
  const lines = proxyRouting(bounds) + (setsTmpdir ? OWN_TMPDIR : "");
  if (lines === "") return {};
  const script = `unset BASH_ENV ZDOTDIR NPM_CONFIG_NOPROXY npm_config_noproxy${lines}`;
  const folder = new Home(launch.env).path("cache", "shell", sha256(script).slice(0, 12));
  writePrivateFile(join(folder, ".zshenv"), script);
  const shared = launch.env.TMPDIR && isDirectory(launch.env.TMPDIR) ? launch.env.TMPDIR : "/tmp";
  return {
    BASH_ENV: join(folder, ".zshenv"),
    ZDOTDIR: folder,
    ...(setsTmpdir && { TMPDIR: shared, ORCR_TMPDIR: TMPDIR }),
  };
}

/** Whether this Codex can agree with others on placeholders. It can't if its shell is sh, which runs no such file. */
export function sharesPlaceholders({ env }: Launch): boolean {
  // Codex takes the account's shell if it knows that one, and else looks for these two.
  const shell = basename(ignoreErrors(() => userInfo().shell) ?? "");
  const hasStartupFile = !["sh", "pwsh"].includes(shell) && ["bash", "zsh"].some((name) => findProgram([name], env));
  return process.platform === "linux" && hasStartupFile;
}
