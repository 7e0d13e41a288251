import { z } from "zod/v3";
import { OrcrError } from "../../../contract/errors.js";
import { settlesWithin } from "../../../os/time.js";
import type { Launch } from "../../shared/session.js";
import { type AppServer, CallRefused } from "../protocol/app-server.js";
import { openedSchema } from "../protocol/notifications.js";
import { isReadOnly } from "./allowed-tools.js";
import { prepareFileRules } from "./file-rules.js";
import { proxyOf } from "./network.js";
import type { Overrides, UserConfig } from "./overrides.js";
import { editsUnsandboxed } from "./unsandboxed.js";

// A permission profile tells Codex's sandbox what commands and file tools may write, read and reach. While it hides
// any path, Codex runs nothing outside the sandbox, whatever the user's rules allow.

const FORGET_MS = 1000;

const featuresSchema = z.object({ data: z.array(z.object({ name: z.string(), enabled: z.boolean() })) });

/** The overrides that confine Codex to the launch's bounds. They take precedence over the user's `sandbox_mode`. */
export function prepareProfile(launch: Launch, user: UserConfig): Overrides {
  const { bounds } = launch;
  if (bounds === null) return {};
  const name = profileName(launch);
  if (editsUnsandboxed(launch)) return { default_permissions: name };
  const paths = isReadOnly(launch) ? { ...bounds, writable: [], readOnly: [] } : bounds;
  const enabled = usesProxy(launch);
  return {
    "features.network_proxy": enabled && proxyOf(launch, bounds, user.features?.network_proxy ?? {}),
    "features.use_legacy_landlock": false,
    default_permissions: name,
    [`permissions.${name}`]: { filesystem: prepareFileRules(launch, paths), network: { enabled } },
  };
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
