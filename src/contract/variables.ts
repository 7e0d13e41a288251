/** What orcr tells an agent or a run about itself. One that doesn't apply is removed, never inherited. */
export const IDENTITY_VARIABLES = {
  ORCR_ID: "Agents and runs: their own UUID. It is how orcr knows its caller.",
  ORCR_PATH: "Agents and runs: their own path.",
  ORCR_PARENT_ID: "Agents with a parent: the UUID of the agent or run that started them.",
  ORCR_PARENT_PATH: "Agents with a parent: its path.",
  ORCR_AGENT_DATA_DIR: "Agents: a directory of their own, $ORCR_HOME/data/<path>/<uuid>.",
  ORCR_LOOP_DATA_DIR: "Loop runs and all their descendants: $ORCR_HOME/data/<loop>, shared by its runs.",
} as const;

/** What a fan-out tells its `--check`. They are never inherited either. */
export const ITEM_VARIABLES = {
  ORCR_ITEM: "The --check of a fanout: its item, as {item} gives it in the prompt.",
  ORCR_INDEX: "The --check of a fanout: its item's index, from 0.",
} as const;

/** What a hook is told. They are never inherited either. */
export const HOOK_VARIABLES = {
  ORCR_HOOK: "Hooks: blocked, turn_ended or run_ended.",
  ORCR_HOOK_DEPTH: "Hooks: 1, or one more than the hook that started this turn or run. It is how orcr ends a chain.",
  ORCR_HOOK_QUESTION: "Hooks: under blocked, which question it is, so that agent answer never answers a later one.",
} as const;

/** What a user may set. */
export const SETTING_VARIABLES = {
  ORCR_HOME: "The directory that holds all state; ~/.orcr by default. It is passed on.",
  ORCR_ALLOW_MOCK_PROVIDER: "Set to 1 to offer the mock provider, which needs no account.",
  ORCR_MOCK_SCRIPT:
    "With the mock allowed: a JSON file of {match, reply}, from which the mock answers for every provider.",
} as const;

/** The variables that keep a process, and all that it starts, under this mock script. None without one. */
export function scriptVariables(file: string | undefined): Record<string, string> {
  return file === undefined ? {} : { ORCR_ALLOW_MOCK_PROVIDER: "1", ORCR_MOCK_SCRIPT: file };
}

/** Marks a provider and every process that it starts, so that they can be found and stopped. Internal. */
export const LAUNCH_VARIABLE = "ORCR_LAUNCH";
/** Set by a provider for the commands that it runs in a sandbox. Internal. */
export const SANDBOX_VARIABLE = "ORCR_SANDBOX";

/** Takes the place of ORCR_ID as the caller, in the check of an agent that has ended. Internal. */
export const CALLER_VARIABLE = "ORCR_CALLER";

/** The folder through which a sandboxed shell has its verbs carried out. Internal. */
export const CHANNEL_VARIABLE = "ORCR_CHANNEL";
