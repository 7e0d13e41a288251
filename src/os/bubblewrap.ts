import { spawnSync } from "node:child_process";

const DEADLINE_MS = 5000;

/** The namespaces that the providers' sandboxes ask of bubblewrap on Linux. */
const TRIAL = ["--unshare-user", "--unshare-pid", "--unshare-net", "--ro-bind", "/", "/", "--proc", "/proc"];

/** Why this bubblewrap can't make a sandbox here, in its own words, or null if it can. */
export function whyBubblewrapFails(program: string): string | null {
  const options = { cwd: "/", env: {}, encoding: "utf8", timeout: DEADLINE_MS } as const;
  const { status, stderr, error } = spawnSync(program, [...TRIAL, "/bin/sh", "-c", ":"], options);
  return status === 0 ? null : stderr?.trim() || error?.message || `it exited with code ${status}`;
}
