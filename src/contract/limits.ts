/** Fixed limits, all above real use. Those that users set are in config/settings.ts, and enforced in core/limits. */
export const LIMITS = {
  prompt_bytes: 8 * 2 ** 20,
  /** A config, schema or MCP file. */
  settings_file_bytes: 2 ** 20,
  /** How much of an untrusted project's CLAUDE.md or AGENTS.md is passed on. The model is told to read the rest. */
  instructions_bytes: 256 * 2 ** 10,
  /** A turn's final answer. */
  answer_bytes: 64 * 2 ** 20,
  /** One line of a provider's output or transcript. */
  line_bytes: 128 * 2 ** 20,
  path_segments: 8,
  mailbox_messages: 64,
  mailbox_bytes: 100_000,
  /** Longer text in an event is clipped. The turn's own `text` never is. */
  event_text_chars: 2000,
  /** With --brief, a longer text is cut. */
  brief_text_chars: 8000,
  /** With --brief, the entries of a list share this much text. */
  brief_list_chars: 16_000,
  /** Past this many, an attempt's messages and tool calls are no longer recorded as events. */
  events_per_attempt: 50_000,
  /** The deltas of one attempt, for one listener. */
  delta_bytes: 64 * 2 ** 20,
  /** Listed in a turn's `stopped_processes`. Any more are stopped all the same. */
  stopped_processes: 1000,
  /** The items of one fan-out. */
  items: 10_000,
  /** The prompts of one fan-out together. */
  items_prompt_bytes: 64 * 2 ** 20,
  /** One item in ORCR_ITEM. Linux takes no variable over 128 KiB. */
  item_variable_bytes: 120 * 2 ** 10,
  skeptics: 25,
  /** The items on one scope's checklist. */
  work_items: 10_000,
  /** A run keeps its log's newest part of up to this size, and the one before. */
  run_log_bytes: 32 * 2 ** 20,
  /** How much of a run's stdout or log an envelope has. */
  run_output_bytes: 2 ** 20,
  /** Searched for nested repositories and settings, below each folder that an agent may write. */
  searched_folders: 2000,
  /** How many of those are made read-only. Each takes several mounts, and bubblewrap allows only so many. */
  nested_settings: 100,
  /** Of each of the three hooks. The rest wait. */
  hooks_at_once: 8,
  /** The longest chain of hooks in which each starts the turn or run that calls the next. */
  hook_depth: 5,
  /** How often one turn may call the hook `blocked`. */
  hook_blocks: 1000,
  retries: 20,
  /** How often a turn may wait for a usage limit to lift. At an hour each, this outlasts a weekly limit. */
  limit_waits: 200,
  /** How deeply an answer that has a schema may nest. */
  output_depth: 200,
  validation_ms: 10_000,
  headers_helper_ms: 10_000,
  check_ms: 30 * 60_000,
  /** For checking out one worktree. */
  checkout_ms: 30 * 60_000,
  setup_ms: 30 * 60_000,
  /** The files of a repository that a snapshot finds in git's own store. */
  snapshot_tracked_files: 1_000_000,
  /** The files that a snapshot has to copy, since git doesn't hold them as they are. */
  snapshot_files: 100_000,
  snapshot_bytes: 2 * 2 ** 30,
  /** The repositories and submodules in one folder. */
  snapshot_repositories: 500,
  snapshot_ms: 45_000,
  patch_bytes: 64 * 2 ** 20,
  /** The file of an `agent export`. */
  export_bytes: 256 * 2 ** 20,
} as const;
