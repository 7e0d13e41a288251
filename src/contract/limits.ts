/** Fixed limits, all above real use. Those that a user may change are in config. */
export const LIMITS = {
  prompt_bytes: 8 * 2 ** 20,
  /** A config, schema or MCP file. */
  settings_file_bytes: 2 ** 20,
  /** Of an untrusted project's CLAUDE.md or AGENTS.md files. The model is told to read the rest. */
  instructions_bytes: 256 * 2 ** 10,
  path_segments: 8,
  mailbox_messages: 64,
  mailbox_bytes: 100_000,
  /** Longer text in an event is clipped. The turn's own `text` never is. */
  event_text_chars: 2000,
  /** Past this many, an attempt's messages and tool calls are no longer recorded as events. */
  events_per_attempt: 50_000,
  /** Listed in a turn's `stopped_processes`. Any more are stopped all the same. */
  stopped_processes: 1000,
  /** Of one fan-out. */
  items: 10_000,
  /** The prompts of one fan-out together. */
  items_prompt_bytes: 64 * 2 ** 20,
  /** Of an item in ORCR_ITEM. Linux takes no variable over 128 KiB. */
  item_variable_bytes: 120 * 2 ** 10,
  skeptics: 25,
  /** On one scope's checklist. */
  work_items: 10_000,
  /** A run keeps its log's newest part of up to this size, and the one before. */
  run_log_bytes: 32 * 2 ** 20,
  /** Of a run's stdout or log, in an envelope. */
  run_output_bytes: 2 ** 20,
  /** Searched for nested repositories and settings, below each folder that an agent may write. */
  searched_folders: 2000,
  /** Of those found there. Each becomes several mounts, and bubblewrap takes only so many. */
  nested_settings: 100,
  retries: 20,
  /** At an hour each, more than a weekly limit lasts. */
  limit_waits: 200,
  /** Of an answer that has a schema. */
  output_depth: 200,
  validation_ms: 10_000,
  headers_helper_ms: 10_000,
  check_ms: 30 * 60_000,
  /** For the files of one worktree. */
  checkout_ms: 30 * 60_000,
} as const;
