import { acpProvider } from "../acp/index.js";

export const opencode = acpProvider({
  name: "opencode",
  command: ["opencode"],
  installHint: "Install it: npm install -g opencode-ai",
  loginHint: "Run `opencode auth login`, or export the key of the model's provider.",
  testedVersions: ["1.19.5"],
  headless: {
    capabilities: ["resume", "fork", "interrupt", "approvals", "model", "mcp", "raw", "files_changed", "transcript"],
    permissions: ["plan", "read_only", "workspace", "edit", "bypass"],
  },
  caveats: [
    "There is no sandbox. Below bypass orcr makes opencode ask before shell, edit, web and MCP calls; permissions that its config gives one of its own agents override that.",
    "Below bypass it has no subagents, whose requests for approval it never passes on.",
    "Tokens are known only for a turn with no tool calls, since it reports those of its last request alone.",
    "A reply that the model cuts short for length ends as if it were whole.",
    "It retries a rate limit in silence, for as long as the API tells it to wait. Use --timeout.",
  ],
  markers: /^OPENCODE(_PID|_CLIENT)?$/,
  sandboxMarkers: [],
  homeVariables: ["XDG_DATA_HOME", "OPENCODE_DB"],
  files: {
    project: [".opencode", "opencode.json", "opencode.jsonc"],
    user: ["~/.config/opencode"],
    logins: ["~/.local/share/opencode/auth.json"],
  },
  adapter: async () => (await import("./adapter.js")).adapter,
});
