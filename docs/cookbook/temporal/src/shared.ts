/** Every worker listens here. Each also has a queue of its own. */
export const FLEET_QUEUE = "orcr-fleet";

export interface Task {
  /** The first starts an agent. Each of the others is a follow-up in its session. */
  prompts: string[];
  /** Starting flags of `orcr agent ask`, such as `["-a", "codex", "--cwd", "/srv/repo"]`. */
  flags: string[];
}

export interface Answer {
  agent_id: string;
  session_id: string | null;
  text: string | null;
  /** Whether a retry found the turn, running or finished, and started nothing. */
  replayed: boolean;
}

export interface TaskResult {
  /** The queue of the machine that holds the session. */
  machine: string;
  answers: Answer[];
}
