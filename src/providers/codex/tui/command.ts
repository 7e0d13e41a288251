import { z } from "zod/v3";
import type { McpServer } from "../../../config/mcp-server.js";
import { OrcrError } from "../../../contract/errors.js";
import { IDENTITY_VARIABLES, LAUNCH_VARIABLE, SETTING_VARIABLES } from "../../../contract/variables.js";
import { type Environment, filterEnvironment } from "../../../os/environment.js";
import { isUnder } from "../../../os/files.js";
import { shellExports, shellWords } from "../../../os/shell.js";
import type { Launch } from "../../shared/session.js";
import type { TuiCommand, TuiSetup } from "../../shared/tui.js";
import { type AppServer, withServer } from "../protocol/app-server.js";
import { openedSchema } from "../protocol/notifications.js";
import {
  approvalPolicyOf,
  configFlags,
  hookTrust,
  listHooks,
  type Overrides,
  overridesOf,
  projectTrust,
  sandboxOf,
  systemPrompt,
  trusted,
  type UserConfig,
  userConfigSchema,
  withOverrides,
} from "../settings/overrides.js";
import { prepareProfile, requireProfile } from "../settings/permission-profile.js";
import { isNewTask } from "../settings/thread.js";
import { logSettings } from "./reroutes.js";

const DEFAULT_STATUS_LINE = ["model-with-reasoning", "current-dir"];

export async function command(launch: Launch, setup: TuiSetup): Promise<TuiCommand> {
  const { cwd, model } = launch;
  const hooks = hooksOf(launch, setup);
  const hookCount = Object.keys(hooks).length;
  const hooking = hookCount > 0 ? { "features.hooks": true, ...hooks } : {};
  const sandbox = sandboxOf(launch);
  // Accepting Codex's own dialog about the folder would write to config.toml.
  const trust = launch.bounds ? projectTrust(launch) : { projects: trusted([cwd]) };
  const found = await preflight(launch, { ...hooking, ...trust }, hookCount);
  const { overrides, env } = publicOverrides(launch, found.user, setup);
  const log = setup.hooks && logSettings(launch.env, setup);
  const argv = [
    ...launch.command,
    ...(found.threadId === null ? [] : ["resume", found.threadId]),
    // The shared daemon would outlive the pane, and give its tools the environment of whichever agent came first.
    "--no-daemon",
    `--cd=${cwd}`,
    ...(sandbox === null ? [] : [`--sandbox=${sandbox}`]),
    `--ask-for-approval=${approvalPolicyOf(launch)}`,
    ...(model === null ? [] : [`--model=${model}`]),
    ...configFlags({
      ...overrides,
      ...hooking,
      ...((launch.bounds || !found.distrusted) && trust),
      ...(setup.hooks && automationSettings(found)),
      ...log?.overrides,
      "hooks.state": found.hookTrust,
      approvals_reviewer: "user",
    }),
  ];
  return { argv, env: { ...launch.env, ...env, ...log?.env } };
}

/** Turns off the dialogs and input features that would get in the way when orcr types. */
function automationSettings({ upgrades, statusLine }: Preflight): Overrides {
  return {
    check_for_update_on_startup: false,
    "notice.model_migrations": upgrades,
    "notice.hide_rate_limit_model_nudge": true,
    "tui.status_line": [...new Set(["thread-id", ...(statusLine ?? DEFAULT_STATUS_LINE)])],
    // Codex counts in config.toml how often it has shown an announcement, which nobody would read here.
    "tui.show_tooltips": false,
    // It would have the model sum up the conversation after the turn.
    "tui.auto_recap": false,
    "tui.vim_mode_default": false,
    // Otherwise quick keys count as a paste, in which Enter is a line break.
    "tui.disable_paste_burst": true,
  };
}

/** orcr ends the wait itself, after `question_hold`. */
const APPROVAL_TIMEOUT_SEC = 365 * 24 * 3600;

/** The hooks that a launch adds to the user's. None marks a turn's end, since Stop misses errors and Esc. */
function hooksOf(launch: Launch, { hooks, file }: TuiSetup): Overrides {
  const { session, env } = launch;
  const added: Overrides = {};
  const add = (event: string, handler: object, matcher = ""): void => {
    added[`hooks.${event}`] = [{ matcher, hooks: [{ type: "command", ...handler }] }];
  };
  if (hooks) {
    const statusMessage = `Needs approval: orcr agent answer /${env.ORCR_PATH} --allow or --deny`;
    add("UserPromptSubmit", { command: hooks.prompt });
    add("PermissionRequest", { command: hooks.hold, timeout: APPROVAL_TIMEOUT_SEC, statusMessage });
  }
  const additionalContext = systemPrompt(launch);
  if (additionalContext) {
    // A hook adds the system prompt, since a setting would show in argv. A resumed thread already has it as a message.
    const output = { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext } };
    const command = shellWords("/bin/cat", file("persona.json", JSON.stringify(output)));
    add("SessionStart", { command, additionalContextLimit: 0 }, session.mode === "new" ? "" : "startup|clear|compact");
  }
  return added;
}

/** What orcr must ask an app server before it can write the TUI's command line. */
interface Preflight {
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
function preflight(launch: Launch, given: Overrides, hookCount: number): Promise<Preflight> {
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
  const config = { ...prepareProfile(launch, user), mcp_servers: Object.fromEntries(off), project_doc_max_bytes: 0 };
  await requireProfile(server, launch, await server.call("thread/start", { ephemeral: true, config }));
}

/** The TUI can't be given a name for its thread, but it can resume one that has a name and no turn. */
async function createTask(server: AppServer, { label }: Launch): Promise<string> {
  const { thread } = openedSchema.parse(await server.call("thread/start", { sandbox: "read-only" }));
  await server.call("thread/name/set", { threadId: thread.id, name: label });
  return thread.id;
}

const PUBLIC_VARIABLES = [
  "PATH",
  "HOME",
  "CODEX_HOME",
  LAUNCH_VARIABLE,
  ...Object.keys({ ...IDENTITY_VARIABLES, ...SETTING_VARIABLES }),
];

/**
 * The launch's overrides without secrets. The TUI takes them only in argv, which every user can read. So an MCP
 * server's command moves to a private script, and its headers to the variables in `env`.
 */
function publicOverrides(
  launch: Launch,
  user: UserConfig,
  setup: TuiSetup,
): { overrides: Overrides; env: Environment } {
  const mcpServers: Record<string, McpServer> = {};
  const headerSources: Overrides = {};
  const env: Environment = {};
  for (const [index, [name, server]] of Object.entries(launch.mcpServers).entries()) {
    if ("url" in server) {
      mcpServers[name] = { url: publicUrl(name, server.url), headers: {} };
      const sources = Object.entries(server.headers).map(([header, value], position) => {
        const variable = `MCP_${index}_SECRET_${position}`;
        env[variable] = value;
        return [header, variable];
      });
      headerSources[`mcp_servers.${name}.env_http_headers`] = Object.fromEntries(sources);
    } else {
      const script = `${shellExports(server.env)}\nexec ${shellWords(server.command, ...server.args)}\n`;
      mcpServers[name] = { command: "/bin/sh", args: [setup.file(`mcp-${index}`, script)], env: {} };
    }
  }
  const { bounds } = launch;
  const shown = {
    ...launch,
    mcpServers,
    bounds: bounds && { ...bounds, withheld: [...bounds.withheld, ...Object.keys(env)] },
    env: filterEnvironment(launch.env, (name) => PUBLIC_VARIABLES.includes(name)),
  };
  return { overrides: { ...overridesOf(shown, user), ...headerSources }, env };
}

function publicUrl(name: string, url: string): string {
  const { username, password, search } = new URL(url);
  if (username + password + search === "") return url;
  throw new OrcrError("unsupported", `The URL of the MCP server ${name} may hold a secret, and would show in argv.`, {
    hint: "Move its credentials or query to headers, or use --host headless.",
  });
}
