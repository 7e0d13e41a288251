import { PERMISSIONS } from "../../contract/vocabulary.js";
import { acpProvider, inFolders } from "../acp/index.js";
import { COMMON_CAPABILITIES } from "../shared/provider.js";

const LOGINS = [
  "oauth_creds.json",
  "gemini-credentials.json",
  "mcp-oauth-tokens.json",
  "a2a-oauth-tokens.json",
  ".env",
];

const FOLDERS = ["~/.gemini", "$GEMINI_CLI_HOME/.gemini"];

export const gemini = acpProvider({
  name: "gemini",
  vendor: "gcp.gemini",
  command: ["gemini"],
  installHint: "Install it: npm install -g @google/gemini-cli",
  loginHint: "Run `gemini` once and choose a way to sign in; for an API key, export GEMINI_API_KEY too.",
  testedVersions: ["0.72.0"],
  headless: {
    capabilities: [...COMMON_CAPABILITIES, "deltas", "adopt", "export", "image", "mcp", "raw", "usage"],
    permissions: PERMISSIONS,
  },
  caveats: [
    "There is no sandbox. Below bypass it must ask about every call, so a command runs only if it is approved under edit.",
    "Its file tools stay in its cwd and added folders, and out of .git, .env and node_modules, whatever is approved.",
    "Below bypass it has no subagents, and can't search at all if its folders hold a hidden path, as HOME does.",
    "In an untrusted project with a .gemini or .agents folder, or with a hidden path, it loads no MCP server: --mcp-config is refused, and it can't delegate.",
    "Below bypass it is refused where an administrator has given it policies, since it then ignores orcr's.",
    "It can't ask questions: Gemini turns that tool off for this protocol.",
    "Tokens are reported only when a turn ends, and not for an interrupted one.",
    "A reply that the model cuts short for length or safety, after some text, ends as if it were whole.",
    "A very repetitive answer, which Gemini takes for a loop, fails with the stop reason max_turn_requests.",
    "Its logs name tool calls but hold neither their input nor their output.",
    "Resuming needs a sign-in method saved in Gemini's settings; GEMINI_API_KEY alone only starts sessions.",
    "Where GITHUB_SHA is set, Gemini hides most variables from its commands, so orcr can't tell who calls it from one.",
  ],
  markers: /^GEMINI_CLI$/,
  homeVariables: ["GEMINI_CLI_HOME"],
  accountVariables:
    /^(GEMINI_API_KEY|GOOGLE_(API_KEY|APPLICATION_CREDENTIALS|CLOUD_(ACCESS_TOKEN|PROJECT(_ID)?|LOCATION)|GENAI_USE_\w+|(GEMINI|VERTEX)_BASE_URL))$/,
  files: {
    project: [".gemini", ".agents"],
    user: [...FOLDERS, "~/.agents", "$GEMINI_CLI_TRUSTED_FOLDERS_PATH"],
    logins: [...inFolders(FOLDERS, LOGINS), "~/.env", "$GEMINI_CLI_HOME/.env"],
  },
  transfer: async () => (await import("./transfer.js")).transfer,
  adapter: async () => (await import("./adapter.js")).adapter,
});
