import { type Capability, GC_MODES, HOSTS, PERMISSIONS, SURFACES } from "../contract/vocabulary.js";
import type { VALUE_SCHEMAS, ValueType } from "./schema.js";

// Every setting of an agent is declared here, once. Flags, profiles, config keys, forks, idempotency keys, the SDK and
// docs/reference/settings.md derive from the table. Every process loads this file, so it builds no zod schema.

/** `start` is `agent run`, `agent ask` and `fanout`. `turn` is every verb that starts a turn, `agent resume` too. */
export type VerbGroup = "start" | "fork" | "verify" | "turn";

interface Declaration {
  flag: {
    /** `maxTokens` is `--max-tokens` on a command line. */
    name: string;
    /** One of the `VALUE_SCHEMAS` in schema.ts, or a list of choices. */
    type: ValueType | readonly [string, ...string[]];
    default: unknown;
    verbs: readonly VerbGroup[];
  };
  help: string;
  /** Where the value comes from without the flag, strongest first. `profile` and `config` name a key, or are null. */
  from: {
    profile: string | null;
    /** With `same provider`, a profile or parent counts only if it has that provider, and config's key is under it. */
    parent: boolean | "same provider";
    config: string | null;
    /** A fork uses none of those. It copies its source's value, or resets it to the default. */
    fork: "copy" | "reset";
  };
  rules: {
    /** Whether it is kept in the agent's `settings`, which the provider is launched with. */
    stored: boolean;
    /** A call that repeats a key must `match` the first. Or a retry may `replace` the value, so as to raise a limit. */
    key: "match" | "replace" | "ignore";
    /** Whether an open TUI must be restarted to take another value. */
    restartsTui: boolean;
    /** What any value but the default needs of the provider, and the words that complete "doesn't support …". */
    needs: readonly [Capability, string] | null;
  };
}

/**
 * By stored name, in the order of the flags. services/start/settings.ts has further logic for the provider and for what
 * gives an agent rights. A new setting of that kind also needs a check in `requireMayGrant` and `limitUntrusted`.
 */
export const SETTINGS = {
  name: {
    flag: { name: "name", type: "text", default: null, verbs: ["start", "fork", "verify"] },
    help: "Its name, beside the caller. With no name or path, one is made up.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: false, key: "ignore", restartsTui: false, needs: null },
  },
  path: {
    flag: { name: "path", type: "text", default: null, verbs: ["start", "fork", "verify"] },
    help: "Its path, such as review/auth. {rand} becomes 5 random characters.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: false, key: "ignore", restartsTui: false, needs: null },
  },
  provider: {
    flag: { name: "agent", type: "provider", default: null, verbs: ["start", "verify"] },
    help: "The provider. Default: the profile's, the parent's, config's, or the first installed.",
    from: { profile: "provider", parent: true, config: "default_provider", fork: "copy" },
    rules: { stored: false, key: "match", restartsTui: false, needs: null },
  },
  cwd: {
    flag: { name: "cwd", type: "text", default: ".", verbs: ["start", "verify"] },
    help: "Where it works. Default: here.",
    from: { profile: null, parent: false, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: false, needs: null },
  },
  host: {
    flag: { name: "host", type: ["auto", ...HOSTS], default: "auto", verbs: ["start", "verify"] },
    help: "Where it runs. auto is herdr if that is ready for the provider, else headless.",
    from: { profile: null, parent: false, config: "host", fork: "copy" },
    rules: { stored: false, key: "ignore", restartsTui: false, needs: null },
  },
  model: {
    flag: { name: "model", type: "text", default: null, verbs: ["start", "fork", "verify"] },
    help: "The provider's name for a model.",
    from: { profile: "model", parent: "same provider", config: "model", fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: ["model", "--model"] },
  },
  effort: {
    flag: { name: "effort", type: "text", default: null, verbs: ["start", "fork", "verify"] },
    help: "The provider's name for a reasoning effort.",
    from: { profile: "reasoning_effort", parent: "same provider", config: "reasoning_effort", fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: ["effort", "--effort"] },
  },
  profile: {
    flag: { name: "profile", type: "text", default: null, verbs: ["start"] },
    help: "A role: explore or reviewer (they only read and search), edit, tester, or one from config. A denied call fails the turn.",
    from: { profile: null, parent: false, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: false, needs: null },
  },
  permissions: {
    flag: { name: "permissions", type: PERMISSIONS, default: "workspace", verbs: ["start", "fork"] },
    help: "What it may do. Default: its parent's, else workspace: edit and run commands in its cwd, sandboxed.",
    from: { profile: "permissions", parent: true, config: "permissions", fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: null },
  },
  add_dirs: {
    flag: { name: "addDir", type: "folders", default: [], verbs: ["start", "fork"] },
    help: "Let it write this folder too.",
    from: { profile: "add_dirs", parent: true, config: "add_dirs", fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: null },
  },
  network: {
    flag: { name: "network", type: "toggle", default: false, verbs: ["start", "fork", "verify"] },
    help: "Let it reach any host.",
    from: { profile: "network", parent: true, config: "network", fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: null },
  },
  allow_hosts: {
    flag: { name: "allowHost", type: "hosts", default: [], verbs: ["start", "fork", "verify"] },
    help: "Let it reach just this host, such as example.com or *.example.com.",
    from: { profile: "allow_hosts", parent: true, config: "allow_hosts", fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: null },
  },
  trust_project: {
    flag: { name: "trustProject", type: "toggle", default: false, verbs: ["start", "fork", "verify"] },
    help: "Load the project's own hooks, MCP servers and profiles, which run outside the sandbox.",
    from: { profile: null, parent: true, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: null },
  },
  persona: {
    flag: { name: "persona", type: "text", default: null, verbs: ["start", "verify"] },
    help: "Instructions that it gets before any prompt.",
    from: { profile: "persona", parent: false, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: ["persona", "a persona"] },
  },
  allowed_tools: {
    flag: { name: "allowedTools", type: "names", default: null, verbs: ["start", "verify"] },
    help: "Only these tools: read, search, edit, shell, web, or a tool's own name.",
    from: { profile: "allowed_tools", parent: false, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: true, needs: ["allowed_tools", "a list of allowed tools"] },
  },
  max_iterations: {
    flag: { name: "maxIterations", type: "count", default: 10_000, verbs: ["start", "fork", "verify"] },
    help: "End a turn that needs more model requests than this.",
    from: { profile: "max_iterations", parent: true, config: "max_iterations", fork: "copy" },
    rules: { stored: true, key: "replace", restartsTui: false, needs: null },
  },
  max_tokens: {
    flag: { name: "maxTokens", type: "count", default: null, verbs: ["start", "fork", "verify"] },
    help: "End a turn that uses more tokens than this.",
    from: { profile: "max_tokens", parent: true, config: null, fork: "copy" },
    rules: {
      stored: true,
      key: "replace",
      restartsTui: false,
      needs: ["usage", "--max-tokens, since it reports no tokens"],
    },
  },
  max_budget_usd: {
    flag: { name: "maxBudgetUsd", type: "dollars", default: null, verbs: ["start", "fork", "verify"] },
    help: "End turns once it and its descendants have cost this much. Its model must have a price.",
    from: { profile: "max_budget_usd", parent: false, config: null, fork: "copy" },
    rules: { stored: false, key: "replace", restartsTui: false, needs: null },
  },
  timeout_ms: {
    flag: { name: "timeout", type: "duration", default: null, verbs: ["turn"] },
    help: "End the turn, and its agent, after running this long. Time in the queue or blocked doesn't count.",
    from: { profile: "timeout", parent: true, config: null, fork: "copy" },
    rules: { stored: true, key: "replace", restartsTui: false, needs: null },
  },
  fallback: {
    flag: { name: "fallback", type: "names", default: [], verbs: ["turn", "verify"] },
    help: "PROVIDER[:MODEL],… that take over in turn at a usage limit, a failed login or a lasting outage. none lifts a default.",
    from: { profile: "fallback", parent: true, config: "fallback", fork: "copy" },
    rules: { stored: true, key: "replace", restartsTui: false, needs: null },
  },
  gc: {
    flag: { name: "gc", type: GC_MODES, default: "auto", verbs: ["start", "fork", "verify"] },
    help: "When it ends: auto after idling, immediate after a completed turn, or never.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: true, key: "ignore", restartsTui: false, needs: null },
  },
  keep_processes: {
    flag: { name: "keepProcesses", type: "toggle", default: false, verbs: ["start"] },
    help: "Under bypass: leave what it starts, such as a dev server, running until it ends. --gc then defaults to auto.",
    from: { profile: null, parent: false, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: false, needs: null },
  },
  label: {
    flag: { name: "label", type: "title", default: null, verbs: ["start", "fork", "verify"] },
    help: "A title for people.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: true, key: "ignore", restartsTui: false, needs: null },
  },
  surface: {
    flag: { name: "surface", type: SURFACES, default: "lane", verbs: ["start"] },
    help: "task makes a named thread that the provider's other clients list.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: true, key: "ignore", restartsTui: false, needs: ["task_surface", "--surface task"] },
  },
  detach: {
    flag: { name: "detach", type: "toggle", default: false, verbs: ["start", "fork"] },
    help: "Let it outlive the agent or run that starts it.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: false, key: "ignore", restartsTui: false, needs: null },
  },
  worktree: {
    flag: { name: "worktree", type: "toggle", default: false, verbs: ["start"] },
    help: "Give it a git worktree and branch of its own. `orcr agent land` merges its work.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: false, key: "match", restartsTui: false, needs: null },
  },
  base: {
    flag: { name: "base", type: "text", default: null, verbs: ["start"] },
    help: "The branch, tag or commit that its worktree starts from. Default: HEAD.",
    from: { profile: null, parent: false, config: null, fork: "reset" },
    rules: { stored: false, key: "match", restartsTui: false, needs: null },
  },
  setup: {
    flag: { name: "setup", type: "text", default: null, verbs: ["start"] },
    help: "A shell command that readies its worktree before the first turn, such as npm ci. It runs outside the sandbox.",
    from: { profile: "setup", parent: false, config: null, fork: "reset" },
    rules: { stored: true, key: "match", restartsTui: false, needs: null },
  },
  mcp_servers: {
    flag: { name: "mcpConfig", type: "json", default: [], verbs: ["start", "verify"] },
    help: 'A file of {"mcpServers": {…}} to add, for it and its descendants.',
    from: { profile: null, parent: true, config: null, fork: "copy" },
    rules: { stored: true, key: "match", restartsTui: false, needs: ["mcp", "added MCP servers"] },
  },
} as const satisfies Record<string, Declaration>;

type Table = typeof SETTINGS;
export type Row = Table[keyof Table];

export type ValueOf<R extends Row, Type = R["flag"]["type"]> = Type extends ValueType
  ? (typeof VALUE_SCHEMAS)[Type]["_output"]
  : R["flag"]["type"][number];

/** What a caller gave, by the names of the flags. */
export type Flags = { [R in Row as R["flag"]["name"]]?: ValueOf<R> };

type Stored = { [Name in keyof Table]: Table[Name]["rules"]["stored"] extends true ? Name : never }[keyof Table];

/** The stored settings. Of `mcp_servers` only the names are stored. */
export type Settings = { mcp_servers: string[] } & {
  [Name in Exclude<Stored, "mcp_servers">]: ValueOf<Table[Name]> | Extract<Table[Name]["flag"]["default"], null>;
};

export const ROWS = Object.entries(SETTINGS) as [keyof Settings, Row][];

/** Builds the stored settings. One for which `choose` has no value gets its default. */
export function buildSettings(choose: (name: keyof Settings, row: Row) => unknown): Settings {
  const stored = ROWS.filter(([, { rules }]) => rules.stored);
  return Object.fromEntries(stored.map(([name, row]) => [name, choose(name, row) ?? row.flag.default])) as Settings;
}

export const DEFAULT_SETTINGS = buildSettings(() => null);

type Picked<Values> = Partial<Pick<Values, keyof Values & keyof Table>>;

/** Those of `values` that are settings whose row passes the test. */
export function pickSettings<Values extends object>(values: Values, test: (row: Row) => boolean): Picked<Values> {
  const picked = ROWS.filter(([name, row]) => name in values && test(row));
  return Object.fromEntries(picked.map(([name]) => [name, Reflect.get(values, name)])) as Picked<Values>;
}

/** A setting's key in each place of a config file: in a profile, at the top level, and under `providers.NAME`. */
export type KeyIn<R extends Row> = { profile: R["from"]["profile"] } & (R["from"]["parent"] extends "same provider"
  ? { top: null; provider: R["from"]["config"] }
  : { top: R["from"]["config"]; provider: null });
export type Place = keyof KeyIn<Row>;

/** The settings that can be given in that place, by their keys there. */
export function rowsIn(place: Place): [key: string, Row][] {
  return ROWS.flatMap(([, row]) => {
    const { profile, parent, config } = row.from;
    const key = { profile, [parent === "same provider" ? "provider" : "top"]: config }[place];
    return key ? [[key, row]] : [];
  });
}
