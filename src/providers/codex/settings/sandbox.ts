import { spawnSync } from "node:child_process";
import type { Installation, Refusal } from "../../shared/provider.js";
import { whyNoBubblewrap } from "../../shared/sandbox.js";

const TRIAL_DEADLINE_MS = 10_000;

/** If orcr's own trial of bubblewrap fails, Codex is tried too: it bundles one, and needs less of the system. */
export function whyNoSandbox({ command, env }: Installation): Refusal | null {
  const lack = whyNoBubblewrap(env);
  if (lack === null) return null;
  const [program = "", ...args] = [...command, "sandbox", "--permission-profile=:read-only", "/bin/sh", "-c", ":"];
  // The command may be a launcher, which can pass on SIGTERM but not SIGKILL, and whose child could hold a pipe open.
  const { status } = spawnSync(program, args, { cwd: "/", env, stdio: "ignore", timeout: TRIAL_DEADLINE_MS });
  return status === 0 ? null : lack;
}
