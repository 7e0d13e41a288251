import { z } from "zod/v3";

/** What an agent below `bypass` may use besides its cwd. */
export interface Access {
  /** More folders that it may write, with links resolved. */
  add_dirs: string[];
  network: boolean;
  /** The hosts that it may reach without `network`. */
  allow_hosts: string[];
}

const LABEL = "[a-z0-9_]([a-z0-9_-]*[a-z0-9])?";

export const hostSchema = z
  .string()
  .max(253)
  .regex(
    new RegExp(`^(\\*\\.(?=.*\\.))?${LABEL}(\\.${LABEL})*$`, "i"),
    "expected a host such as example.com or *.example.com, with no scheme, port or path",
  )
  .toLowerCase();

/** Whether the host, or every host that a `*.` pattern stands for, may be reached. */
export function reaches({ network, allow_hosts }: Omit<Access, "add_dirs">, host: string): boolean {
  return network || allow_hosts.some((one) => one === host || (one.startsWith("*.") && host.endsWith(one.slice(1))));
}
