import { shellExports } from "../../os/shell.js";
import type { Bounds } from "./bounds.js";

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
