export const REHEARSAL =
  "To try a command with no tokens, set ORCR_ALLOW_MOCK_PROVIDER=1 and ORCR_MOCK_SCRIPT=FILE, where the file is such as " +
  '[{"match": "Review", "reply": "@write a.txt new\\n@say Done."}].';

/** What a caller needs to know that no schema says. */
export const NOTES = [
  "Every verb prints one JSON envelope on stdout, and exits 0 if and only if ok is true. stderr is for people.",
  "--brief gives a small result, of kind KIND_brief, that leaves out the keys with nothing to say. --format text and --format markdown are for people.",
  "A failure that has something to report keeps its kind and result beside error.",
  "Within v 1, fields, kinds and codes are only added. An unknown value is null, never 0 or a missing key.",
  "A turn that stops for input is blocked, and that is ok: read result.blocked, then use agent answer. A usage limit or a missing login blocks with an error.",
  "completed means that the provider said so. It doesn't mean correct: only --schema and --check set semantic_outcome.",
  "A turn's changes come from snapshots of its cwd, whatever made them. agent diff gives the patch, agent undo takes it back, and agent land merges a --worktree.",
  "--timeout ends the turn and its agent. --wait ends only the waiting; the turn goes on.",
  "A target is a path, a UUID, a UUID's first 8 or more digits, or a pattern: * is one segment, ** any number.",
  "Paths are relative to the caller's scope; a leading / means the root. An agent's ref works from any scope.",
  "A duration is 500ms, 90s, 5m or 1h30m. A bare number is milliseconds, and from 1 to 999 is refused.",
  "--stream prints NDJSON lines first: handles and events, or the messages or lines of a log. The envelope is the last line.",
  "--stream --deltas adds the text as the model writes it. A message event follows a message's last delta, or a delta_cut line if it was left unfinished.",
  "Permissions default to workspace: an agent edits and runs commands in its cwd, in a sandbox with no network, and can't commit. A child never gets more than its parent.",
];
