import type { ConfigFile, Profile } from "./schema.js";
import { type KeyIn, type Row, rowsIn, type ValueOf } from "./settings.js";

const MINUTE = 60_000;

type AgentDefaults = { [R in Row as R["flag"]["default"] extends null ? never : KeyIn<R>["top"] & string]: ValueOf<R> };

/** The user's config over the defaults. Durations are milliseconds. */
export type Config = ConfigFile & AgentDefaults & Required<Omit<ConfigFile, "$schema" | (KeyIn<Row>["top"] & string)>>;

const entries = rowsIn("top").flatMap(([key, { flag }]) => (flag.default === null ? [] : [[key, flag.default]]));
const { max_iterations, ...agentDefaults }: AgentDefaults = Object.fromEntries(entries);

export const DEFAULT_CONFIG: Config = {
  ...agentDefaults,
  hidden_paths: [],
  trusted_projects: [],
  max_live: 25,
  max_depth: 4,
  max_descendants: 500,
  max_iterations,
  max_idle_panes: 25,
  park_after: 5 * MINUTE,
  reap_after: 10 * MINUTE,
  question_hold: 10 * MINUTE,
  start_timeout: 2 * MINUTE,
  stall_timeout: 10 * MINUTE,
  transient_retries: 3,
  transient_backoff: 3000,
  background_wait: 10 * MINUTE,
  transcript_freshness_timeout_ms: 15_000,
  terminal_format: "json",
  hook_timeout: MINUTE,
  hooks: {},
  herdr: { session: "orcr" },
  providers: {},
  profiles: {},
};

export const BUILT_IN_PROFILES: Record<string, Profile> = {
  explore: {
    description: "Finds and explains code. Changes nothing.",
    persona: "You explore code and change nothing. Answer what was asked, citing files and lines.",
    permissions: "read_only",
    allowed_tools: ["read", "search"],
  },
  reviewer: {
    description: "Reviews code for defects. Changes nothing.",
    persona:
      "You review code and change nothing. Report real defects, the worst first, each with its file, its line " +
      "and how it fails. If you find none, say so.",
    permissions: "read_only",
    allowed_tools: ["read", "search"],
  },
  edit: {
    description: "Changes files in its working directory.",
    persona: "You make the change that was asked for and no other. End by listing what you changed.",
    permissions: "edit",
  },
  tester: {
    description: "Runs and writes tests.",
    persona: "You run and write tests. Report the commands that you ran and their real results, failures included.",
  },
};
