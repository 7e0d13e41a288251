import { type Capability, PERMISSIONS } from "../../contract/vocabulary.js";
import { COMMON_CAPABILITIES, type Provider } from "../shared/provider.js";
import { whyNoBubblewrap } from "../shared/sandbox.js";
import { RETENTION } from "./settings/home.js";
import { cleanUp } from "./settings/sandbox.js";
import { refuses } from "./settings/supported.js";
import { ALTERED } from "./tui/pasting.js";

const MARKERS = [
  "CLAUDECODE",
  "AI_AGENT",
  "CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE)",
  "CLAUDE_CODE_(CHILD|MESSAGING|PERSONS|STARTER)_\\w+",
  "CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SESSION_ID|SESSION_ATTENDED|SANDBOXED|SSE_PORT|DISABLE_FILE_MENTIONS)",
];

const ACCOUNT_VARIABLES = [
  "ANTHROPIC_(\\w+_)?(API_KEY|TOKEN|TOKEN_FILE|BASE_URL|ID|PROJECT|RESOURCE)",
  "ANTHROPIC_(PROFILE|CONFIG_DIR|CUSTOM_HEADERS|UNIX_SOCKET)",
  "CLAUDE_CODE_(OAUTH_(REFRESH_)?TOKEN|USE_(BEDROCK|MANTLE|VERTEX|FOUNDRY|GATEWAY|ANTHROPIC_\\w+))",
  "AWS_(PROFILE|REGION|BEARER_TOKEN_BEDROCK)|CLOUD_ML_REGION",
];

const ON_EVERY_HOST: Capability[] = [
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
];

export const claude: Provider = {
  name: "claude",
  vendor: "anthropic",
  command: ["claude"],
  installHint: "Install Claude Code: npm install -g @anthropic-ai/claude-code",
  // The cloud may be chosen in Claude's own settings, so the environment doesn't show which half applies.
  loginHint:
    "With Anthropic, run `claude auth login` or set a valid ANTHROPIC_API_KEY. On Bedrock, Vertex or Foundry, renew that cloud's credentials.",
  testedVersions: ["2.1.358"],
  headless: { capabilities: [...ON_EVERY_HOST, "raw", "native_schema", "image", "deltas"], permissions: PERMISSIONS },
  pane: {
    capabilities: ON_EVERY_HOST,
    permissions: PERMISSIONS,
    alters: ALTERED,
    tui: async () => (await import("./tui/index.js")).tui,
  },
  caveats: [
    "Claude refuses bypass to root.",
    "A plan or read_only agent has no shell and no subagents. Hooks in Claude's settings still run.",
    "The folders, hosts and MCP tools that your own Claude settings allow by name stay allowed.",
    "In the sandbox a command can't open a Unix socket, and on Linux reaches only the servers that it has started itself.",
    "A turn stays open while Claude's subagents run, and for up to background_wait while its background commands do.",
    "A prompt that overflows the model's context window fails the turn.",
    "cost_usd is at API prices, also on a subscription.",
    "In a pane a prompt can't hold tabs or invisible characters, and @path attaches no file, even for a person.",
  ],
  markers: new RegExp(`^(${MARKERS.join("|")})$`),
  wrappers:
    /^(bwrap --new-session |socat \S+ UNIX-CONNECT:\S*\/claude-|(\S+ )?\S+sh -c .{0,400}(claude_start_line|_srt_sock=|\/shell-snapshots\/))/,
  // Its own git has no CLAUDECODE, and only a hook or a status line has CLAUDE_PROJECT_DIR.
  isHelper: (has) =>
    has("CLAUDE_CODE_ENTRYPOINT") && !has("CLAUDE_CODE_EXECPATH") && (has("CLAUDE_PROJECT_DIR") || !has("CLAUDECODE")),
  homeVariables: ["CLAUDE_CONFIG_DIR"],
  accountVariables: new RegExp(`^(${ACCOUNT_VARIABLES.join("|")})$`),
  retention: RETENTION,
  skills: { folder: ".claude", homeVariable: "CLAUDE_CONFIG_DIR" },
  files: {
    project: [".claude", ".mcp.json"],
    user: ["~/.claude", "$CLAUDE_CONFIG_DIR"],
    logins: ["~/.claude/.credentials.json", "~/.claude.json", "~/.claude/backups", "~/.config/anthropic"].concat(
      [".credentials.json", ".claude.json", "backups"].map((name) => `$CLAUDE_CONFIG_DIR/${name}`),
    ),
  },
  whyNoSandbox: ({ env }) => whyNoBubblewrap(env, ["socat"]),
  cleanUp,
  refuses,
  open: async (launch) => new (await import("./headless/session.js")).ClaudeSession(launch),
  openTranscript: async (source) => (await import("./transcript.js")).findTranscript(source),
  fork: async (source) => (await import("./standalone.js")).fork(source),
  transfer: async () => (await import("./transfer.js")).transfer,
  probe: async (installation) => (await import("./standalone.js")).probe(installation),
};
