import { dirname } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../contract/errors.js";
import { isUnder } from "../../os/files.js";
import { accessTo, type Bounds } from "../bounds.js";
import type { Launch } from "../session.js";
import { isReadOnly } from "./allowed-tools.js";
import type { Overrides } from "./settings.js";

// A permission profile tells Codex's sandbox what commands and file tools may write, read and reach.

const openedSchema = z.object({ activePermissionProfile: z.object({ id: z.string() }).nullish() });

/** Selects the launch's profile. Codex merges profiles of one name, so no user can have chosen this one's. */
export function permissionProfile(launch: Launch): Overrides {
  const { bounds } = launch;
  const name = profileName(launch);
  if (bounds === null) return { default_permissions: name };
  const writes = !isReadOnly(launch);
  const online = writes || bounds.network || bounds.allow_hosts.length > 0;
  return {
    default_permissions: name,
    [`permissions.${name}`]: {
      filesystem: filesystemOf(writes ? bounds : { ...bounds, writable: [], readOnly: [] }),
      network: online ? networkOf(bounds) : { enabled: false },
    },
    "features.network_proxy": online,
  };
}

/** Throws unless the reply to thread/start or thread/resume shows that the launch's profile is in force. */
export function requireProfile(launch: Launch, reply: unknown): void {
  if (launch.bounds === null && !isReadOnly(launch)) return;
  const active = openedSchema.safeParse(reply).data?.activePermissionProfile?.id;
  if (active === profileName(launch)) return;
  throw new OrcrError(
    "unsupported",
    `This Codex can't be held to ${launch.permissions}: it ignored orcr's permission profile.`,
    {
      hint: "Install a version that `orcr providers codex` lists as tested, or pass --permissions bypass.",
    },
  );
}

function profileName(launch: Launch): string {
  if (launch.bounds) return `orcr-${launch.env.ORCR_ID}`;
  return isReadOnly(launch) ? ":read-only" : ":danger-full-access";
}

function filesystemOf(bounds: Bounds): Overrides {
  const rules = (paths: string[], access: string): Overrides => Object.fromEntries(paths.map((path) => [path, access]));
  return {
    ":root": "read",
    ...rules([...bounds.writable, ...foldersToPin(bounds)], "write"),
    ...rules(bounds.readOnly, "read"),
    ...rules(bounds.hidden, "deny"),
  };
}

/** Renaming a folder would take what is protected in it out from under its rule. One with a rule can't be renamed. */
function foldersToPin(bounds: Bounds): string[] {
  const above = (path: string): string[] => (path === "/" ? [] : [dirname(path), ...above(dirname(path))]);
  const folders = new Set([...bounds.readOnly, ...bounds.hidden].flatMap(above));
  return [...folders].filter(
    (one) => bounds.writable.some((root) => isUnder(one, root)) && accessTo(bounds, one) === "write",
  );
}

/** Behind Codex's proxy a command has a loopback of its own, and no Unix socket. Without the proxy it can't listen. */
function networkOf({ network, allow_hosts }: Bounds): Overrides {
  const hosts = network ? ["*"] : allow_hosts;
  return {
    enabled: true,
    allow_local_binding: true,
    domains: Object.fromEntries(hosts.map((host) => [host, "allow"])),
  };
}
