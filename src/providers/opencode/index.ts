import { PERMISSIONS } from "../../contract/vocabulary.js";
import { type AcpSpec, acpProvider, inFolders } from "../acp/index.js";
import { COMMON_CAPABILITIES } from "../shared/provider.js";

const DATA_FOLDERS = ["~/.local/share/opencode", "$XDG_DATA_HOME/opencode"];

/** Version 2 keeps its logins in its database. */
const LOGINS = ["auth.json", "mcp-auth.json", "opencode.db", "opencode.db-wal"];

const spec: AcpSpec = {
  name: "opencode",
  command: ["opencode"],
  installHint: "Install it: npm install -g opencode-ai",
  loginHint: "Run `opencode auth login`, or export the key of the model's provider.",
  testedVersions: ["1.19.5", "2.2.5"],
  headless: {
    capabilities: [...COMMON_CAPABILITIES, "deltas", "fork", "adopt", "export", "image", "mcp", "raw"],
    permissions: PERMISSIONS,
  },
  caveats: [
    "There is no sandbox. Below bypass it must ask about every call, so a command runs only if it is approved under edit.",
    "Below bypass it runs as an agent of orcr's making, with no subagents, and can't search a folder that holds a hidden path.",
    "Version 1 is refused in an untrusted project that has plugins or references, which it loads whatever it is told.",
    "A fetch from an allowed host follows that host's redirects.",
    "Tokens are known only for a turn with no tool calls, since it reports those of its last request alone.",
    "Version 1 retries an error or a rate limit in silence, for about a minute, before orcr hears of it.",
  ],
  markers: /^OPENCODE(_PID|_CLIENT|_SESSION_ID)?$/,
  homeVariables: ["XDG_DATA_HOME", "OPENCODE_DB"],
  accountVariables:
    /_(API_KEY|BASE_URL)$|^OPENCODE_(AUTH_CONTENT|CONFIG|CONFIG_CONTENT|CONFIG_DIR)$|^AWS_(PROFILE|ACCESS_KEY_ID)$/,
  files: {
    project: [".opencode", "opencode.json", "opencode.jsonc"],
    user: [
      ...["~/.config/opencode", "~/.opencode", "$OPENCODE_CONFIG", "$OPENCODE_CONFIG_DIR"],
      // It runs the packages and programs that it has downloaded.
      ...["~/.cache/opencode", "$XDG_CACHE_HOME/opencode", ...DATA_FOLDERS],
    ],
    logins: [
      ...inFolders(DATA_FOLDERS, LOGINS),
      ...["$OPENCODE_DB", "~/.config/opencode/service.json", "~/.local/state/opencode", "$XDG_STATE_HOME/opencode"],
    ],
  },
  transfer: async () => (await import("./transfer.js")).transfer,
  adapter: async () => (await import("./adapter.js")).adapter,
};

/** Whichever version has the name `opencode`, which the packages of both take. */
export const opencode = acpProvider(spec);

/** Version 2, by the second name that its package gives it. */
export const opencode2 = acpProvider({
  ...spec,
  name: "opencode2",
  command: ["opencode2"],
  installHint: "Install it: npm install -g @opencode/cli",
  loginHint: "Run `opencode2 auth login`, or export the key of the model's provider.",
  testedVersions: ["2.2.5"],
  caveats: spec.caveats.filter((caveat) => !caveat.startsWith("Version 1")),
});
