import type { Provider } from "../provider.js";
import { refuseTools } from "./allowed-tools.js";

export const codex: Provider = {
  name: "codex",
  command: ["codex"],
  installHint: "Install it with: npm install -g @openai/codex",
  loginHint: "Run `codex login`, or set the key that your model provider in config.toml names.",
  testedVersions: ["0.177.3"],
  headless: {
    capabilities: [
      "resume",
      "fork",
      "steer",
      "interrupt",
      "questions",
      "approvals",
      "model",
      "effort",
      "persona",
      "allowed_tools",
      "mcp",
      "native_schema",
      "usage",
      "files_changed",
      "transcript",
      "task_surface",
    ],
    permissions: ["plan", "read_only", "edit", "bypass"],
  },
  caveats: [
    "Codex usually asks a question and then ends its turn; the answer goes to the same session as a message.",
    "Other Codex clients on the same CODEX_HOME list lanes as well as tasks.",
    "A prompt must fit the model's largest context window: about 3 MB on the default model.",
    "Codex reads files through its shell, so allowing read or search keeps the shell, and apply_patch stays with it.",
    "files_changed lists what apply_patch changed, not what shell commands wrote.",
    "Below bypass the shell has no network and can't start lasting processes.",
    "Codex reports no cost.",
  ],
  markers:
    /^CODEX_(THREAD_ID|SESSION_ID|TOOL_CALL_ID|VERSION|CI|SANDBOX(_NETWORK_DISABLED)?|APPLY_PATCH_\w+|MANAGED_(BY_\w+|PACKAGE_ROOT)|INTERNAL_ORIGINATOR_OVERRIDE)$/,
  sandboxMarkers: ["CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "ORCR_SANDBOX"],
  homeVariables: ["CODEX_HOME", "CODEX_SQLITE_HOME"],
  hasFreeShell: (permissions) => permissions === "bypass",
  refuses: refuseTools,
  open: async (launch) => new (await import("./session.js")).CodexSession(launch),
  openTranscript: async (source) => (await import("./transcript.js")).openTranscript(source),
  probe: async (installation) => (await import("./probe.js")).probe(installation),
};
