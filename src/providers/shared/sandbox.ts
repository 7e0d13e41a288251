import type { Environment } from "../../os/environment.js";
import { findProgram } from "../../os/executable.js";
import { runProgramSync } from "../../os/run.js";
import { shellExports } from "../../os/shell.js";
import type { Bounds } from "./bounds.js";
import type { Refusal } from "./provider.js";

const TRIAL_DEADLINE_MS = 5000;
/** The namespaces that the providers' sandboxes ask of bubblewrap. */
const TRIAL = ["--unshare-user", "--unshare-pid", "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc"];

/** Why a bubblewrap sandbox can't work here, or null if it can. macOS has a sandbox of its own, and needs none. */
export function whyNoBubblewrap(env: Environment, alsoNeeded: string[] = []): Refusal | null {
  if (process.platform !== "linux") return null;
  const [bwrap] = findProgram(["bwrap"], env) ?? [];
  const missing = [...(bwrap ? [] : ["bubblewrap"]), ...alsoNeeded.filter((program) => !findProgram([program], env))];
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

const LOOPBACK = ["localhost", "127.0.0.1"];

/** Makes pip and npm use the proxy even for a registry on loopback. npm's `noproxy` setting can't override NO_PROXY. */
const PACKAGE_MANAGERS = `
export PIP_PROXY="$HTTP_PROXY"
npm() {
  case $1 in run* | t | test | start | x | exec) command npm "$@" ;; *) NO_PROXY= no_proxy= command npm "$@" ;; esac
}
[ -z "$BASH_VERSION" ] || export -f npm
`;

/**
 * Shell code that sends an agent's network traffic through its sandbox's proxy, which is the only way out. Only the
 * sandbox's own loopback bypasses the proxy. Empty if the agent may use no host.
 */
export function proxyRouting({ network, allow_hosts }: Bounds): string {
  if (!network && allow_hosts.length === 0) return "";
  const direct = [...LOOPBACK.filter((host) => !allow_hosts.includes(host)), "::1"].join();
  return `\n${shellExports({ NO_PROXY: direct, no_proxy: direct, NODE_USE_ENV_PROXY: "1" })}${PACKAGE_MANAGERS}`;
}
