import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { readJson, writeJson } from "./places.js";
import { ask } from "./wire.js";

const CURRENT = 8;

function targets(): Record<string, { dir: string; script: string; settings: string; matcher?: string }> {
  const { HOME = "/", CLAUDE_CONFIG_DIR = join(HOME, ".claude"), CODEX_HOME = join(HOME, ".codex") } = process.env;
  return {
    claude: { dir: CLAUDE_CONFIG_DIR, script: "hooks/herdr-agent-state.sh", settings: "settings.json", matcher: "*" },
    codex: { dir: CODEX_HOME, script: "herdr-agent-state.sh", settings: "hooks.json" },
  };
}

/** Registers a SessionStart hook in the same files and with the same command as herdr. The script is the stand-in's. */
export function installIntegration(provider: string) {
  const target = targets()[provider];
  if (!target) throw new Error(`unknown integration "${provider}"`);
  const { dir, matcher } = target;
  if (!existsSync(dir)) throw new Error(`${dir} not found: install ${provider} first`);
  const [script, file] = [join(dir, target.script), join(dir, target.settings)];
  const lines = [
    `#!/bin/sh\n# version ${CURRENT}`,
    '[ "$HERDR_ENV" = 1 ] && [ -n "$HERDR_SOCKET_PATH" ] && [ -n "$HERDR_PANE_ID" ] || exec cat >/dev/null',
    `exec ${quoted(process.argv[1])} integration report ${provider}\n`,
  ];
  mkdirSync(dirname(script), { recursive: true });
  writeFileSync(script, lines.join("\n"), { mode: 0o755 });

  const command = `bash ${quoted(script)} session`;
  const settings = readJson(file) ?? {};
  const others = (settings.hooks?.SessionStart ?? []).filter(({ hooks }) => hooks[0]?.command !== command);
  const SessionStart = [...others, { matcher, hooks: [{ type: "command", command, timeout: 10 }] }];
  writeJson(file, { ...settings, hooks: { ...settings.hooks, SessionStart } });
  if (provider === "codex") enableCodexHooks(join(dir, "config.toml"));
  return `installed ${provider} integration (${script})`;
}

/** What the hook does in a pane: it tells herdr which session the pane holds. */
export async function reportSession(agent: string) {
  const { session_id } = (await json(process.stdin)) as { session_id: string };
  const params = { pane_id: process.env.HERDR_PANE_ID, source: `herdr:${agent}`, agent, agent_session_id: session_id };
  await ask(process.env.HERDR_SOCKET_PATH, "pane.report_agent_session", params);
}

export function integrationStatus() {
  return Object.entries(targets())
    .map(([provider, { dir, script }]) => `${provider}: ${stateOf(join(dir, script))} (${join(dir, script)})`)
    .join("\n");
}

function enableCodexHooks(file: string) {
  const config = existsSync(file) ? readFileSync(file, "utf8") : "";
  // herdr appends a `[features]` table, which TOML doesn't allow beside the dotted keys that the tests write.
  if (!config.includes("features.hooks")) writeFileSync(file, `features.hooks = true\n${config}`);
}

function quoted(path: string) {
  return `'${path.replaceAll("'", `'"'"'`)}'`;
}

function stateOf(hook: string) {
  if (!existsSync(hook)) return "not installed";
  const version = Number(/version (\d+)/.exec(readFileSync(hook, "utf8"))?.[1]);
  if (!version) return `needs repair (v${CURRENT})`;
  return version < CURRENT ? `outdated (v${version} < v${CURRENT})` : `current (v${version})`;
}
