import type { Failure } from "../contract/errors.js";
import type { PathFilter } from "../contract/pattern.js";
import type { RunStatus } from "../contract/run.js";
import { Conditions, IN_LIST, startingWith } from "./clauses.js";
import type { Database } from "./database.js";
import type { NodeRow } from "./nodes.js";
import { StatusTable } from "./table.js";

/** A run of a workflow or a loop. Its node is live while it is queued, running or paused. */
export interface RunRow extends NodeRow {
  /** The name of the loop that started it, which may be gone. */
  loop: string | null;
  due_at: number | null;
  status: RunStatus;
  command: string[];
  cwd: string;
  env_file: string | null;
  timeout_ms: number | null;
  max_agents: number | null;
  budget_id: string | null;
  /** How often the command has been started. */
  execution: number;
  /** The execution's launch token, for as long as one of its processes may be left. It names the supervisor's lock. */
  launch: string | null;
  /** How many supervisors have been launched for the execution, the latest at `launched_at`. */
  launches: number;
  launched_at: number | null;
  /** Set by the supervisor that claims the execution. */
  pid: number | null;
  started_at: number | null;
  stopped_at: number | null;
  exit_code: number | null;
  error: Failure | null;
  /** The names of the secrets that were taken out of its latest stdout. */
  redacted: string[];
  /** How many hooks led to it. */
  hook_depth: number;
}

export interface RunFilter {
  live?: boolean;
  statuses?: RunStatus[];
  loop?: string;
  paths?: PathFilter;
  limit?: number;
}

export class Runs extends StatusTable<RunRow> {
  constructor(db: Database) {
    super(db, {
      name: "runs",
      view: "run_nodes",
      json: ["budget_ids", "command", "error", "redacted"],
      booleans: ["detached"],
    });
  }

  /** Newest first. */
  list({ live, statuses, loop, paths, limit = -1 }: RunFilter = {}): RunRow[] {
    const filter = new Conditions();
    // It lets SQLite pass over the agents.
    filter.and("kind = 'run'");
    if (live) filter.and("ended_at IS NULL");
    if (statuses) filter.and(`status ${IN_LIST}`, JSON.stringify(statuses));
    if (loop !== undefined) filter.and("loop = ?", loop);
    if (paths) filter.andPath(paths);
    return this.where(`${filter.clause} ORDER BY ordinal DESC LIMIT ?`, ...filter.parameters, limit);
  }

  newestAt(path: string): RunRow | null {
    return this.first("path = ? ORDER BY ordinal DESC", path);
  }

  /** The newest run directly in that directory. */
  newestIn(directory: string): RunRow | null {
    const clause = "path > ? AND path < ? AND instr(substr(path, ?), '/') = 0 ORDER BY +ordinal DESC";
    return this.first(clause, ...startingWith(`${directory}/`), directory.length + 2);
  }

  withIdPrefix(prefix: string): RunRow[] {
    return this.where("id >= ? AND id < ? LIMIT 10", ...startingWith(prefix));
  }

  /** The runs that are running, or whose processes are still being stopped. */
  supervised(): RunRow[] {
    return this.where("launch IS NOT NULL");
  }

  withToken(token: string): RunRow | null {
    return this.first("launch = ?", token);
  }
}
