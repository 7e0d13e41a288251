import { DEFAULT_SETTINGS, type Settings } from "../config/settings.js";
import type { Activity, Worktree } from "../contract/agent.js";
import type { PathFilter } from "../contract/pattern.js";
import type { AgentStatus, ExitReason, HostName, Permissions } from "../contract/vocabulary.js";
import { withSlash } from "../os/files.js";
import { Conditions, IN_LIST, startingWith } from "./clauses.js";
import type { Database } from "./database.js";
import { BELOW, type NodeRow } from "./nodes.js";
import { StatusTable } from "./table.js";
import { isShown } from "./teams.js";

/** The settings that mean something to one provider only. */
interface ProviderSettings extends Pick<Settings, "model" | "effort"> {
  command: string[];
  /** The variables that say where the provider keeps its sessions; null for one that was unset. */
  provider_home: Record<string, string | null>;
  /** Under a mock script: the provider that was asked for, which the mock stands in for. */
  stands_for?: string;
}

/** A provider that `--fallback` names, ready to take over. */
export interface Standby extends ProviderSettings {
  provider: string;
  host: HostName;
}

/** An agent's settings. Only `agent mode`, a fallback, and the limits that a retry names change them later. */
export interface AgentSettings extends Settings, ProviderSettings {
  /** Those that have yet to take over, the next one first. */
  standbys: Standby[];
  /** The mode that was chosen for it in particular. A change to an ancestor's raises it no further. */
  own_permissions: Permissions | null;
  /** The mock script that it was started under. It holds for a later caller that has none. */
  mock_script?: string;
}

export interface AgentRow extends NodeRow {
  provider: string;
  host: HostName;
  status: AgentStatus;
  exit_reason: ExitReason | null;
  session_id: string | null;
  /** The session that its own is a copy of. */
  forked_session_id: string | null;
  /** Set for a predecessor: the agent that gave this session up, and went on with another provider. */
  successor_id: string | null;
  reported_model: string | null;
  activity: Activity | null;
  /** When garbage collection next looks at it. */
  gc_at: number | null;
  worktree: Worktree | null;
  memo: unknown;
  settings: AgentSettings;
}

interface AgentFilter {
  ids?: string[];
  live?: boolean;
  statuses?: AgentStatus[];
  provider?: string;
  parentId?: string;
  /** Whose newest turn has an error, other than having been stopped. */
  failed?: boolean;
  /** That were created, or had a turn open, at or after this time. */
  since?: number;
  limit?: number;
}

const SHOWN = isShown("agent_nodes.id");
/** A predecessor is found only by its id. */
const LISTED = `successor_id IS NULL AND ${SHOWN}`;

const ofNewestTurn = (value: string): string =>
  `(SELECT ${value} FROM turns WHERE agent_id = agent_nodes.id ORDER BY number DESC LIMIT 1)`;

const DEFAULTS = { ...DEFAULT_SETTINGS, standbys: [] };

export class Agents extends StatusTable<AgentRow> {
  /** The settings that were read last. A team's members have the same, and parsing them is much of a row's cost. */
  private latest = { json: "", settings: {} };

  constructor(db: Database) {
    super(db, {
      name: "agents",
      view: "agent_nodes",
      json: ["budget_ids", "activity", "worktree", "memo", "settings"],
      booleans: ["detached"],
    });
  }

  /** An agent that was stored before a setting existed has that setting's default. */
  protected override parse(column: keyof AgentRow, json: string): unknown {
    if (column !== "settings") return JSON.parse(json);
    if (json !== this.latest.json)
      this.latest = { json, settings: Object.freeze({ ...DEFAULTS, ...JSON.parse(json) }) };
    return this.latest.settings;
  }

  /** The agent that a path means: the live one, else the newest. */
  at(path: string): AgentRow | null {
    const there = `path = ? AND ${LISTED}`;
    return this.first(`${there} AND ended_at IS NULL`, path) ?? this.first(`${there} ORDER BY ordinal DESC`, path);
  }

  /** The distinct paths that pass the filter, of agents and runs alike. */
  paths(filter: PathFilter, { live = false } = {}): string[] {
    const { clause, parameters } = new Conditions().andPath(filter);
    const sql = `SELECT DISTINCT path FROM nodes WHERE ${clause} ${live ? "AND ended_at IS NULL" : ""}`;
    return this.db.column(sql, ...parameters);
  }

  withSession(sessionId: string): AgentRow | null {
    return this.first("session_id = ?", sessionId);
  }

  withIdPrefix(prefix: string): AgentRow[] {
    return this.where(`id >= ? AND id < ? AND ${SHOWN} LIMIT 10`, ...startingWith(prefix));
  }

  /** Newest first. */
  list({ ids, live, statuses, provider, parentId, failed, since, limit = -1 }: AgentFilter): AgentRow[] {
    const filter = new Conditions();
    filter.and(LISTED);
    if (live) filter.and("ended_at IS NULL");
    if (ids) filter.and(`id ${IN_LIST}`, JSON.stringify(ids));
    if (statuses) filter.and(`status ${IN_LIST}`, JSON.stringify(statuses));
    if (provider !== undefined) filter.and("provider = ?", provider);
    if (parentId !== undefined) filter.and("parent_id = ?", parentId);
    if (failed) filter.and(`${ofNewestTurn("error ->> 'code'")} != 'agent_stopped'`);
    if (since !== undefined)
      filter.and(`(created_at >= ? OR ${ofNewestTurn("coalesce(stopped_at >= ?, 1)")})`, since, since);
    return this.where(`${filter.clause} ORDER BY ordinal DESC LIMIT ?`, ...filter.parameters, limit);
  }

  /** In the order given. */
  killedAmong(ids: string[]): string[] {
    const sql = "SELECT value FROM json_each(?) CROSS JOIN agents ON agents.id = value WHERE exit_reason = 'killed'";
    return this.db.column(sql, JSON.stringify(ids));
  }

  /** Oldest first. */
  predecessorsOf(id: string): AgentRow[] {
    return this.where("successor_id = ? ORDER BY ordinal", id);
  }

  /** Oldest first. */
  descendantsOf(id: string): AgentRow[] {
    return this.select(`${BELOW} SELECT * FROM agent_nodes WHERE id IN below ORDER BY ordinal`, id);
  }

  /** The ids of those whose cwd is within the folder, and that are live or still have a process. */
  busyIn(folder: string): string[] {
    const busy = `SELECT id FROM nodes WHERE ended_at IS NULL UNION ALL SELECT agent_id FROM panes
      UNION ALL SELECT agent_id FROM attempts WHERE closed_at IS NULL`;
    return this.within(folder, busy);
  }

  /** Like `busyIn`, without those that are idle and have no process. */
  workingIn(folder: string): string[] {
    const working = `SELECT agent_id FROM turns WHERE ended_at IS NULL UNION SELECT agent_id FROM panes
      UNION SELECT agent_id FROM attempts WHERE closed_at IS NULL
      UNION SELECT agent_id FROM attachments UNION SELECT agent_id FROM kept`;
    return this.within(folder, working);
  }

  private within(folder: string, ids: string): string[] {
    const sql = `SELECT id FROM agents WHERE id IN (${ids}) AND instr((settings ->> 'cwd') || '/', ?) = 1`;
    return this.db.column(sql, withSlash(folder));
  }

  dueForCollection(now: number, limit: number): AgentRow[] {
    return this.where("gc_at <= ? LIMIT ?", now, limit);
  }

  /** Leaves out a status that none has. The ended are most, and SQLite counts a whole table without reading its rows. */
  countByStatus(): { status: AgentStatus; count: number }[] {
    return this.db.all(`WITH others AS (
      SELECT status, count(*) AS count FROM agents WHERE status < 'ended' GROUP BY status
      UNION ALL SELECT status, count(*) FROM agents WHERE status > 'ended' GROUP BY status)
      SELECT * FROM (SELECT * FROM others
      UNION ALL SELECT 'ended', (SELECT count(*) FROM agents) - (SELECT coalesce(sum(count), 0) FROM others)) WHERE count > 0`);
  }
}
