import { PERMISSIONS } from "../../contract/vocabulary.js";
import { acpProvider } from "../acp/index.js";
import { COMMON_CAPABILITIES } from "../shared/provider.js";

export const cursor = acpProvider({
  name: "cursor",
  command: ["cursor-agent"],
  installHint: "Install the Cursor CLI from https://cursor.com/cli (npm's cursor-agent is something else).",
  loginHint: "Run `cursor-agent login`, or export CURSOR_API_KEY.",
  testedVersions: [],
  headless: {
    capabilities: [...COMMON_CAPABILITIES, "deltas", "adopt", "questions", "raw"],
    permissions: PERMISSIONS,
  },
  caveats: [
    "Tested only against a scripted agent that follows Cursor's published protocol, never against Cursor itself.",
    "Some releases of Cursor never ask questions over this protocol.",
    "Below bypass orcr rules on each call that Cursor asks about; what its own settings allow runs unasked.",
    "It may read any file without asking, a hidden one too. An unasked edit beyond its bounds fails the turn, but has been made.",
    "It is refused in an untrusted project that has hooks, MCP servers or rules for approvals, which it can't be told to leave out.",
  ],
  markers: /^CURSOR_AGENT$/,
  homeVariables: ["CURSOR_CONFIG_DIR"],
  accountVariables: /^CURSOR_(API_KEY|AUTH_TOKEN|API_ENDPOINT)$/,
  files: {
    project: [".cursor"],
    user: ["~/.cursor", "~/.config/cursor", "$CURSOR_CONFIG_DIR"],
    logins: ["~/.config/cursor/auth.json", "~/.cursor/auth.json"],
  },
  adapter: async () => (await import("./adapter.js")).adapter,
});
