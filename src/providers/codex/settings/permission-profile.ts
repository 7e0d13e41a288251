import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod/v3";
import { OrcrError } from "../../../contract/errors.js";
import { allFoldersAbove, foldersAbove, isLink, isUnder, realPathOf } from "../../../os/files.js";
import { settlesWithin } from "../../../os/time.js";
import { accessTo, mayCreate, type PathBounds } from "../../shared/bounds.js";
import { preparePlaceholders } from "../../shared/placeholders.js";
import type { Launch } from "../../shared/session.js";
import { type AppServer, CallRefused } from "../protocol/app-server.js";
import { openedSchema } from "../protocol/notifications.js";
import { proxyOf } from "./network.js";
import type { Overrides, UserConfig } from "./overrides.js";
import { editsUnsandboxed, isReadOnly } from "./permissions.js";
import { sharesPlaceholders } from "./startup-file.js";

// A permission profile tells Codex's sandbox what commands and file tools may write, read and reach. While it hides
// any path, Codex runs nothing outside the sandbox, whatever the user's rules allow.

const FORGET_MS = 1000;

const featuresSchema = z.object({ data: z.array(z.object({ name: z.string(), enabled: z.boolean() })) });

/** The overrides that confine Codex to the launch's bounds. They take precedence over the user's `sandbox_mode`. */
export type Profile = (user: UserConfig) => Overrides;

/** Makes the placeholders and the rules for files. That takes a while, and needn't wait for Codex to read its config. */
export function prepareProfile(launch: Launch): Profile {
  const { bounds } = launch;
  if (bounds === null) return () => ({});
  const name = profileName(launch);
  if (editsUnsandboxed(launch)) return () => ({ default_permissions: name });
  const filesystem = prepareFileRules(launch, isReadOnly(launch) ? { ...bounds, writable: [], readOnly: [] } : bounds);
  const enabled = usesProxy(launch);
  return (user) => ({
    "features.network_proxy": enabled && proxyOf(launch, bounds, user.features?.network_proxy ?? {}),
    "features.use_legacy_landlock": false,
    default_permissions: name,
    [`permissions.${name}`]: { filesystem, network: { enabled } },
  });
}

/** Throws unless the thread in this reply has the launch's profile, and the proxy that limits its network. */
export async function requireProfile(server: AppServer, launch: Launch, reply: unknown): Promise<void> {
  if (launch.bounds === null) return;
  const { thread, activePermissionProfile: active } = openedSchema.parse(reply);
  if (active?.id !== profileName(launch)) throw notConfined(launch, "didn't take orcr's permission profile");
  if (usesProxy(launch) && !(await hasProxy(server, thread.id)))
    throw notConfined(launch, "didn't turn on its network proxy");
}

/**
 * Call when the launch is over. Codex saves the profile's name with the thread, and another client, which lacks that
 * profile, would refuse to resume it.
 */
export async function forgetProfile(server: AppServer, threadId: string): Promise<void> {
  const update = server.call("thread/settings/update", { threadId, sandboxPolicy: { type: "readOnly" } });
  await settlesWithin(Promise.race([update.catch(() => {}), server.exited]), FORGET_MS);
}

/** Codex merges profiles that share a name, so this name is unique to the agent. */
function profileName(launch: Launch): string {
  return editsUnsandboxed(launch) ? ":read-only" : `orcr-${launch.env.ORCR_ID}`;
}

/** Without the proxy a command has either the whole network, or not even a loopback for its tests. */
function usesProxy(launch: Launch): boolean {
  const { bounds } = launch;
  return bounds?.sandboxed === true && (!isReadOnly(launch) || bounds.network || bounds.allow_hosts.length > 0);
}

async function hasProxy(server: AppServer, threadId: string): Promise<boolean> {
  try {
    const { data } = featuresSchema.parse(await server.call("experimentalFeature/list", { threadId }));
    return data.some(({ name, enabled }) => name === "network_proxy" && enabled);
  } catch (thrown) {
    if (thrown instanceof CallRefused) return false;
    throw thrown;
  }
}

function notConfined({ permissions }: Launch, reason: string): OrcrError {
  return new OrcrError("unsupported", `This Codex can't be held to ${permissions}: it ${reason}.`, {
    hint: "Install a version that `orcr providers codex` lists as tested, and check its managed requirements.",
  });
}

// On Linux each rule becomes a mount, and one that can't be mounted fails every command.

/** What Codex itself keeps read-only at the top of each writable folder. */
const GUARDED_BY_CODEX = [".git", ".codex", ".agents", ".aws"];

/** The `filesystem` of a permission profile. It makes the placeholders that its rules need. */
function prepareFileRules(launch: Launch, given: PathBounds): Overrides {
  const bounds = withProgramFolder(launch, given);
  const hasPlaceholders = process.platform === "linux" && bounds.writable.length > 0;
  // These come first, as the rule for a path would otherwise fall on the whole of its missing parent.
  if (hasPlaceholders) preparePlaceholders(launch, bounds, { lasting: [...bounds.readOnly, ...bounds.hidden] });
  const rules = rulesOf(launch, bounds);
  if (hasPlaceholders) {
    const guarded = rules.writable.flatMap((folder) => GUARDED_BY_CODEX.map((name) => join(folder, name)));
    requireNoLinks(launch, bounds, [
      ...bounds.readOnly.filter((path) => !isNestedSetting(launch, bounds, path)),
      ...bounds.hidden,
      ...guarded,
    ]);
    // A lasting .git would make each of these folders seem to be a project's root.
    preparePlaceholders(launch, bounds, sharesPlaceholders(launch) ? { transient: guarded } : { lasting: guarded });
  }
  // In this nested form Codex doesn't read a bracket or a star in a path as a glob.
  const entries = (paths: string[], access: string): [string, Overrides][] =>
    paths.map((path) => [path, { ".": access }]);
  return Object.fromEntries([
    [":root", "read"],
    ...entries(rules.writable, "write"),
    ...entries(rules.readOnly, "read"),
    ...entries(rules.hidden, "deny"),
  ]);
}

function rulesOf(launch: Launch, bounds: PathBounds): PathBounds {
  const mountable = (paths: string[]): string[] => {
    const places = paths.map(realPathOf).map((path) => {
      const first = [...foldersAbove(path), path].find((one) => !existsSync(one));
      return first !== undefined && mayCreate(bounds, first) ? first : path;
    });
    return [...new Set(places)].filter((path) => accessTo(bounds, dirname(path)) !== "none");
  };
  // Codex puts a placeholder at a missing path inside a writable folder, and that fails if the parent is read-only.
  // Under edit every folder counts as writable, since an approved command can write anywhere.
  const isOutside = (path: string): boolean =>
    launch.permissions !== "edit" && !bounds.writable.some((folder) => isUnder(path, folder));
  const isNeeded = (path: string): boolean => existsSync(path) || mayCreate(bounds, path) || isOutside(path);
  const hidden = mountable(bounds.hidden).filter(isNeeded);
  const readOnly = mountable(bounds.readOnly).filter((path) => !hidden.includes(path));
  // Renaming a parent folder would move a protected path away from its rule. A folder with a rule can't be renamed.
  const pinned = allFoldersAbove([...readOnly, ...hidden]).filter((folder) => accessTo(bounds, folder) === "write");
  return { writable: [...new Set([...bounds.writable, ...pinned])], readOnly, hidden };
}

/** Makes the folder of Codex's program read-only, since npm installs it as a link, which can't be protected. */
function withProgramFolder({ command: [program = ""] }: Launch, bounds: PathBounds): PathBounds {
  const folder = realPathOf(dirname(program));
  if (!mayCreate(bounds, program) || !isLink(program) || bounds.writable.includes(folder)) return bounds;
  return { ...bounds, readOnly: [...bounds.readOnly.filter((path) => path !== program), folder] };
}

/** A settings name in a subfolder needn't be protected if it is a link: the agent can make that name in a new one. */
function isNestedSetting({ cwd }: Launch, { writable, readOnly }: PathBounds, path: string): boolean {
  return !writable.includes(dirname(path)) && readOnly.includes(join(cwd, basename(path)));
}

function requireNoLinks({ permissions }: Launch, bounds: PathBounds, paths: string[]): void {
  const link = [...allFoldersAbove(paths), ...paths].find((one) => isLink(one) && mayCreate(bounds, one));
  if (link === undefined) return;
  const message = `Under ${permissions} ${link} must stay as it is, and Codex can't protect a link.`;
  const hint = "Put a copy in place of the link, or use another folder, provider or mode.";
  throw new OrcrError("unsupported", message, { hint });
}
