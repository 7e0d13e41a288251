import { PERMISSIONS } from "../../contract/vocabulary.js";
import { acpProvider, inFolders } from "../acp/index.js";
import { COMMON_CAPABILITIES } from "../shared/provider.js";

/** Without a keychain its token is in config.json. The others hold the keys of MCP servers and of other models. */
const LOGINS = ["config.json", "mcp-oauth-config", "mcp-secrets", "providers.json"];

const FOLDERS = ["~/.copilot", "$COPILOT_HOME"];

export const copilot = acpProvider({
  name: "copilot",
  command: ["copilot"],
  installHint: "Install it: npm install -g @github/copilot",
  loginHint: "Run `copilot login`, or export COPILOT_GITHUB_TOKEN, or the key of your own model's provider.",
  testedVersions: ["1.0.102"],
  headless: {
    capabilities: [...COMMON_CAPABILITIES, "deltas", "adopt", "export", "image", "mcp", "raw", "usage"],
    permissions: PERMISSIONS,
  },
  caveats: [
    "Tested with a model provider of one's own (COPILOT_PROVIDER_BASE_URL), never with a GitHub account.",
    "orcr doesn't use its sandbox. Below bypass a command runs only if it is approved under edit.",
    "Below bypass it has only its file tools, its shell and the MCP servers that orcr adds, and web_fetch only with --network.",
    "Below bypass it can't search, or change a file that exists, if its project holds a hidden path, as HOME does.",
    "It is refused in an untrusted project that has .github/hooks, which it runs whatever it is told.",
    "It can't ask questions over this protocol.",
  ],
  markers: /^COPILOT_(CLI|AGENT_SESSION_ID|CLI_BINARY_VERSION|CLI_RESOLVED_DIST_DIR|LOADER_PID)$/,
  homeVariables: ["COPILOT_HOME"],
  accountVariables: /^(COPILOT_(GITHUB_TOKEN|GH_HOST|PROVIDERS?_\w+)|GH_(TOKEN|HOST)|GITHUB_TOKEN)$/,
  files: {
    project: [
      ".mcp.json",
      ...["hooks", "copilot", "extensions", "mcp.json", "lsp.json"].map((name) => `.github/${name}`),
    ],
    // It runs the releases that it has unpacked in its cache.
    user: [...FOLDERS, "~/.cache/copilot", "$XDG_CACHE_HOME/copilot", "~/Library/Caches/copilot"],
    logins: [...inFolders(FOLDERS, LOGINS), "$COPILOT_PROVIDERS_CONFIG"],
  },
  transfer: async () => (await import("./transfer.js")).transfer,
  adapter: async () => (await import("./adapter.js")).adapter,
});
