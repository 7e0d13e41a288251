import { shellExports } from "../../os/shell.js";
import type { Bounds } from "./bounds.js";

const LOOPBACK = ["localhost", "127.0.0.1"];

/** A registry may be on the machine's loopback. npm's own `noproxy` setting can't take a host off NO_PROXY. */
const PACKAGE_MANAGERS = `
export PIP_PROXY="$HTTP_PROXY"
npm() {
  case $1 in run* | t | test | start | x | exec) command npm "$@" ;; *) NO_PROXY= no_proxy= command npm "$@" ;; esac
}
[ -z "$BASH_VERSION" ] || export -f npm
`;

/**
 * Shell commands for an agent that may reach some host. A sandbox's proxy is the only way out, so only the sandbox's
 * own loopback goes round it, and no package manager does.
 */
export function proxyRouting({ network, allow_hosts }: Bounds): string {
  if (!network && allow_hosts.length === 0) return "";
  const direct = [...LOOPBACK.filter((host) => !allow_hosts.includes(host)), "::1"].join();
  return `\n${shellExports({ NO_PROXY: direct, no_proxy: direct, NODE_USE_ENV_PROXY: "1" })}${PACKAGE_MANAGERS}`;
}
