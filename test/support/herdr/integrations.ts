import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const CURRENT = 8;

function targets(): Record<string, { dir: string; hook: string }> {
  const { HOME = "/", CLAUDE_CONFIG_DIR = join(HOME, ".claude"), CODEX_HOME = join(HOME, ".codex") } = process.env;
  return {
    claude: { dir: CLAUDE_CONFIG_DIR, hook: join(CLAUDE_CONFIG_DIR, "hooks", "herdr-agent-state.sh") },
    codex: { dir: CODEX_HOME, hook: join(CODEX_HOME, "herdr-agent-state.sh") },
  };
}

/** Writes the file that `status` looks for. Unlike herdr it doesn't register it in the provider's settings. */
export function installIntegration(provider: string) {
  const target = targets()[provider];
  if (!target) throw new Error(`unknown integration "${provider}"`);
  if (!existsSync(target.dir)) throw new Error(`${target.dir} not found: install ${provider} first`);
  mkdirSync(dirname(target.hook), { recursive: true });
  writeFileSync(target.hook, `#!/bin/sh\n# version ${CURRENT}\n`, { mode: 0o755 });
  return `installed ${provider} integration (${target.hook})`;
}

export function integrationStatus() {
  return Object.entries(targets())
    .map(([provider, { hook }]) => `${provider}: ${stateOf(hook)} (${hook})`)
    .join("\n");
}

function stateOf(hook: string) {
  if (!existsSync(hook)) return "not installed";
  const version = Number(/version (\d+)/.exec(readFileSync(hook, "utf8"))?.[1]);
  if (!version) return `needs repair (v${CURRENT})`;
  return version < CURRENT ? `outdated (v${version} < v${CURRENT})` : `current (v${version})`;
}
