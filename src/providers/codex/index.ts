import { type Capability, PERMISSIONS } from "../../contract/vocabulary.js";
import { listPrice } from "../shared/prices.js";
import { COMMON_CAPABILITIES, type Provider } from "../shared/provider.js";
import { refuseTools } from "./settings/permissions.js";
import { whyNoSandbox } from "./settings/sandbox.js";

const CAPABILITIES: Capability[] = [
  ...COMMON_CAPABILITIES,
  "fork",
  "adopt",
  "export",
  "steer",
  "questions",
  "effort",
  "allowed_tools",
  "mcp",
  "usage",
  "cost",
  "task_surface",
];

/** Its login, those of MCP servers, and the variables of its other sessions. */
const SECRET_FILES = ["auth.json", ".credentials.json", "secrets", ".env", "shell_snapshots"];

export const codex: Provider = {
  name: "codex",
  vendor: "openai",
  command: ["codex"],
  installHint: "Install it with: npm install -g @openai/codex",
  loginHint: "Run `codex login`, or set the key that your model provider in config.toml names.",
  testedVersions: ["0.177.3"],
  headless: { capabilities: [...CAPABILITIES, "native_schema", "image", "deltas"], permissions: PERMISSIONS },
  pane: {
    capabilities: CAPABILITIES,
    permissions: PERMISSIONS,
    alters: {
      // The TUI would attach the image in place of the text.
      pattern: /^\s*(["'].*|(\\ |\S)*)\.(png|jpe?g|gif|webp|bmp|tiff?|ico|avif)["']?\s*$/i,
      name: "nothing but an image's path",
    },
    tui: async () => (await import("./tui/index.js")).tui,
  },
  caveats: [
    "Codex usually asks a question and then ends its turn; the answer goes to the same session as a message.",
    "Other Codex clients on the same CODEX_HOME list lanes as well as tasks.",
    "A prompt must fit the model's largest context window: about 3 MB on the default model.",
    "Codex reads files through its shell, so allowing read or search keeps the shell, and apply_patch stays with it.",
    "Below bypass a server lasts only as long as its command, and one refused request fails the whole command.",
    "Under edit an approval lets a command write anywhere, but opens neither the network nor a hidden path.",
    "Under workspace Codex refuses `rm -f`, even in the cwd, and tells the model to find a safer way.",
    "cost_usd is at the API's list prices for the standard service tier, also on a subscription.",
    "In a pane, Codex has the model write a title for a new thread, and doesn't report those tokens.",
    "After a turn in a pane below bypass, `codex resume` needs --sandbox to open the thread.",
    "In a pane, an approval in a turn that orcr started is given with `agent answer`, not at the keyboard.",
  ],
  markers:
    /^CODEX_(THREAD_ID|SESSION_ID|TOOL_CALL_ID|VERSION|CI|SANDBOX(_NETWORK_DISABLED)?|APPLY_PATCH_\w+|MANAGED_(BY_\w+|PACKAGE_ROOT)|INTERNAL_ORIGINATOR_OVERRIDE)$/,
  wrappers: /^(bwrap --as-pid-1 |(.*\/)?codex-linux-sandbox --)/,
  sandboxMarkers: ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"],
  homeVariables: ["CODEX_HOME", "CODEX_SQLITE_HOME"],
  // config.toml can name any variable as a model provider's key, and nearly all such names end like this.
  accountVariables: /^(OPENAI_\w+|CODEX_(ACCESS_TOKEN|OSS_BASE_URL)|(?!ANTHROPIC_)\w+_API_KEY)$/,
  skills: { folder: ".agents" },
  files: {
    project: [".codex"],
    user: ["~/.codex", "$CODEX_HOME", "$CODEX_SQLITE_HOME", "~/.agents"],
    logins: ["~/.codex", "$CODEX_HOME"].flatMap((home) => SECRET_FILES.map((name) => `${home}/${name}`)),
  },
  whyNoSandbox,
  refuses: refuseTools,
  hasPrice: (model) => listPrice("openai", model) !== null,
  open: async (launch) => new (await import("./headless/session.js")).CodexSession(launch),
  openTranscript: async (source) => (await import("./transcript.js")).openTranscript(source),
  fork: async (source) => (await import("./standalone.js")).fork(source),
  transfer: async () => (await import("./transfer.js")).transfer,
  probe: async (installation) => (await import("./standalone.js")).probe(installation),
};
