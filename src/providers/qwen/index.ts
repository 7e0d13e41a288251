import { PERMISSIONS } from "../../contract/vocabulary.js";
import { acpProvider, inFolders } from "../acp/index.js";
import { COMMON_CAPABILITIES } from "../shared/provider.js";
import { PROJECT_SETTINGS } from "./files.js";

/** Its own set-up saves API keys in settings.json. */
const LOGINS = [
  ...["settings.json", "settings.json.orig", ".env", "oauth_creds.json", "channels"],
  ...["mcp-oauth-tokens.json", "mcp-oauth-tokens-v2.json"],
];

const FOLDERS = ["~/.qwen", "$QWEN_HOME"];

export const qwen = acpProvider({
  name: "qwen",
  command: ["qwen"],
  installHint: "Install it, on Node 22 or later: npm install -g @qwen-code/qwen-code",
  loginHint: "Run `qwen` once and use /auth, or export OPENAI_API_KEY, OPENAI_BASE_URL and OPENAI_MODEL.",
  testedVersions: ["0.24.4"],
  headless: {
    capabilities: [...COMMON_CAPABILITIES, "deltas", "adopt", "export", "image", "mcp", "raw", "usage"],
    permissions: PERMISSIONS,
  },
  caveats: [
    "There is no sandbox. Below bypass it must ask about every call, so a command runs only if it is approved under edit.",
    "Below bypass it has no glob, which would follow links. It finds files with list_directory and grep_search.",
    "In every mode it has no subagents, questions, schedules or automatic memory, since those outlive a turn or need a person.",
    "In an untrusted project with .qwen, .agents or .mcp.json it loads no MCP server: --mcp-config is refused, and it can't delegate.",
    "It leaves an image out for a model that it doesn't know to take one. The turn then fails, after that model's first reply.",
  ],
  markers: /^QWEN_CODE(_(CLI|SESSION_ID|PROMPT_ID|PROJECT_DIR|MODEL|MODEL_IDENTITY|STARTUP_VERSION|LAUNCHER_PID))?$/,
  homeVariables: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
  accountVariables:
    /^((OPENAI|ANTHROPIC)_(API_KEY|BASE_URL)|(GEMINI|GOOGLE|DASHSCOPE|BAILIAN_\w+)_API_KEY|QWEN_(\w*API_KEY\w*|BASE_URL))$/,
  files: {
    project: PROJECT_SETTINGS,
    user: [...FOLDERS, "~/.agents", "$QWEN_RUNTIME_DIR", "$QWEN_CODE_TRUSTED_FOLDERS_PATH"],
    logins: [...inFolders(FOLDERS, LOGINS), "~/.env"],
  },
  transfer: async () => (await import("./transfer.js")).transfer,
  adapter: async () => (await import("./adapter.js")).adapter,
});
