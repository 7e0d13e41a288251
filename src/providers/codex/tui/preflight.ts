import { z } from "zod/v3";
import { OrcrError } from "../../../contract/errors.js";
import { isUnder } from "../../../os/files.js";
import type { Launch } from "../../shared/session.js";
import { type AppServer, withServer } from "../protocol/app-server.js";
import { openedSchema } from "../protocol/notifications.js";
import { type Overrides, type UserConfig, userConfigSchema, withOverrides } from "../settings/overrides.js";
import { prepareProfile, requireProfile } from "../settings/permission-profile.js";
import { isNewTask } from "../settings/thread.js";
import { hookTrust, listHooks } from "../settings/trust.js";

/** What orcr must ask an app server before it can write the TUI's command line. */
export interface Preflight {
  user: UserConfig;
  statusLine: string[] | null;
  /** Whether the user has marked the cwd, or a folder above it, as untrusted. */
  distrusted: boolean;
  /** The value of `hooks.state`. */
  hookTrust: Overrides;
  /** By model, the successor that Codex would offer. */
  upgrades: Record<string, string>;
  /** Null if the TUI is to start a thread itself. */
  threadId: string | null;
}

const projectsSchema = z.record(z.object({ trust_level: z.string().nullish() })).default({});
const configSchema = z.object({
  config: userConfigSchema.extend({ tui: z.object({ status_line: z.array(z.string()).nullish() }).nullish() }),
  layers: z.array(z.object({ config: z.object({ projects: projectsSchema }) })),
});
const modelsSchema = z.object({ data: z.array(z.object({ model: z.string(), upgrade: z.string().nullish() })) });

/** Asks an app server that has the overrides `given`, `hookCount` hooks among them. */
export function preflight(launch: Launch, given: Overrides, hookCount: number): Promise<Preflight> {
  const { cwd, session } = launch;
  return withServer(withOverrides(launch, given), async (server) => {
    const [{ config, layers }, hooks, models] = await Promise.all([
      server.call("config/read", { cwd, includeLayers: true }).then(configSchema.parse),
      listHooks(server, launch),
      server.call("model/list", { includeHidden: true }).then(modelsSchema.parse),
    ]);
    if (hooks.filter(({ source }) => source === "sessionFlags").length < hookCount) {
      const message = "This Codex doesn't allow the hooks by which orcr follows its TUI.";
      throw new OrcrError("unsupported", message, { hint: "Use --host headless." });
    }
    if (launch.bounds) await tryProfile(server, launch, config);
    const projects = layers.flatMap((layer) => Object.entries(layer.config.projects));
    return {
      user: config,
      statusLine: config.tui?.status_line ?? null,
      distrusted: projects.some(([path, one]) => one.trust_level === "untrusted" && isUnder(cwd, path)),
      hookTrust: hookTrust(launch, hooks),
      upgrades: Object.fromEntries(models.data.flatMap(({ model, upgrade }) => (upgrade ? [[model, upgrade]] : []))),
      threadId: session.mode === "resume" ? session.id : isNewTask(launch) ? await createTask(server, launch) : null,
    };
  });
}

/** The TUI doesn't say which permission profile it has, so the same profile is checked on a temporary thread. */
async function tryProfile(server: AppServer, launch: Launch, user: UserConfig): Promise<void> {
  const off = Object.keys(user.mcp_servers ?? {}).map((name) => [name, { enabled: false }]);
  const config = { ...prepareProfile(launch)(user), mcp_servers: Object.fromEntries(off), project_doc_max_bytes: 0 };
  // With no environment it doesn't look for skills, which starts its sandbox three times.
  const reply = await server.call("thread/start", { ephemeral: true, environments: [], config });
  await requireProfile(server, launch, reply);
}

/** The TUI can't be given a name for its thread, but it can resume one that has a name and no turn. */
async function createTask(server: AppServer, { label }: Launch): Promise<string> {
  const { thread } = openedSchema.parse(await server.call("thread/start", { sandbox: "read-only" }));
  await server.call("thread/name/set", { threadId: thread.id, name: label });
  return thread.id;
}
