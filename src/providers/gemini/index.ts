import { acpProvider } from "../acp/index.js";

export const gemini = acpProvider({
  name: "gemini",
  vendor: "gcp.gemini",
  command: ["gemini"],
  installHint: "Install it: npm install -g @google/gemini-cli",
  loginHint: "Run `gemini` once and choose a way to sign in; for an API key, export GEMINI_API_KEY too.",
  testedVersions: ["0.72.0"],
  headless: {
    capabilities: ["resume", "interrupt", "approvals", "model", "mcp", "raw", "usage", "files_changed", "transcript"],
    permissions: ["plan", "read_only", "workspace", "edit", "bypass"],
  },
  caveats: [
    "There is no sandbox. Below bypass orcr rules on each call that Gemini asks about; what its own settings allow runs unasked.",
    "It can't ask questions: Gemini turns that tool off for this protocol.",
    "Tokens are reported only when a turn ends, and not for an interrupted one.",
    "A reply that the model cuts short for length or safety ends as if it were whole.",
    "A very repetitive answer, which Gemini takes for a loop, fails with the stop reason max_turn_requests.",
    "Its logs name tool calls but hold neither their input nor their output.",
    "Resuming needs a sign-in method saved in Gemini's settings; GEMINI_API_KEY alone only starts sessions.",
    "It loads MCP servers only in a folder that it trusts. Elsewhere --mcp-config is refused, and under read_only it can't delegate.",
    "Where GITHUB_SHA is set, Gemini hides most variables from its tools, so orcr can't tell who calls it from there.",
  ],
  markers: /^GEMINI_CLI$/,
  sandboxMarkers: [],
  homeVariables: ["GEMINI_CLI_HOME"],
  files: { project: [".gemini"], user: ["~/.gemini"], logins: ["~/.gemini/oauth_creds.json", "~/.gemini/.env"] },
  adapter: async () => (await import("./adapter.js")).adapter,
});
