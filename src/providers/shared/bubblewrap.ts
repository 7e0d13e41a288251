import type { Environment } from "../../os/environment.js";
import { locate } from "../../os/executable.js";
import { runProgramSync } from "../../os/run.js";
import type { Refusal } from "./provider.js";

const TRIAL_DEADLINE_MS = 5000;
/** The namespaces that the providers' sandboxes ask of bubblewrap. */
const TRIAL = ["--unshare-user", "--unshare-pid", "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc"];

/** Why a bubblewrap sandbox can't work here, or null if it can. macOS has a sandbox of its own, and needs none. */
export function whyNoBubblewrap(env: Environment, alsoNeeded: string[] = []): Refusal | null {
  if (process.platform !== "linux") return null;
  const [bwrap] = locate(["bwrap"], env) ?? [];
  const missing = [...(bwrap ? [] : ["bubblewrap"]), ...alsoNeeded.filter((program) => !locate([program], env))];
  if (!bwrap || missing.length > 0) {
    return {
      message: `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not installed`,
      hint: `Install ${missing.length > 1 ? "them" : "it"}, as with \`apt-get install ${missing.join(" ")}\`.`,
    };
  }
  const trial = runProgramSync([bwrap, ...TRIAL, "/bin/sh", "-c", ":"], {}, TRIAL_DEADLINE_MS);
  if (trial.ok) return null;
  return {
    message: `bubblewrap can't make one here (${trial.stderr})`,
    hint: 'Let it create user namespaces: see "Getting a sandbox" in docs/permissions.md.',
  };
}
