import type { HostName } from "../contract/vocabulary.js";
import { IN_LIST } from "./clauses.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** One run of an agent's TUI. The row is written before the pane is made, and deleted after it has gone. */
export interface PaneRow {
  /** The launch token of the TUI and its tools, and the name of its folder. */
  id: string;
  agent_id: string;
  label: string;
  place: Place;
  /** Null until the host has made the pane. */
  terminal: string | null;
  /** The host's id for the pane when it was last seen. */
  location: string | null;
  /** Null while it is being moved. */
  workspace: string | null;
  /** A hash of the settings that the TUI was started with. */
  fingerprint: string;
  /** Null while a runner has the pane. It stays null if the runner never hands the pane back. */
  progress: PaneProgress | null;
  /** Whether a person has typed a prompt to it. */
  typed_to: boolean;
  /** Set once it is to be closed. It then takes no turn. */
  closing: boolean;
  /** When it is to be closed, moved or checked on. */
  due_at: number | null;
}

/** All that is needed to reach a host's session again, whatever config and PATH say by then. */
export interface Place {
  host: HostName;
  program: string;
  session: string;
}

export function isSameSession(one: Place, other: Place): boolean {
  return one.host === other.host && one.session === other.session;
}

/** How far a TUI's hooks and transcript have been read, and what they have told. */
export interface PaneProgress {
  /** Whether the TUI may open a dialog at any moment. That would swallow a prompt, and take its Enter for a choice. */
  dialog_due?: boolean;
  /** The pid of the shell that runs the TUI. */
  pid: number | null;
  journal_offset: number;
  session: { id: string; model: string | null } | null;
  transcript: { path: string; offset: number } | null;
}

/** A pane that was to be closed while its host was down, and that the host may bring back as a shell. */
export type UnclosedPaneRow = Pick<PaneRow, "id" | "label" | "place" | "location">;

export class UnclosedPanes extends Table<UnclosedPaneRow> {
  constructor(db: Database) {
    super(db, { name: "husks", json: ["place"] });
  }

  in(place: Place): UnclosedPaneRow[] {
    return this.where("1").filter((pane) => isSameSession(pane.place, place));
  }
}

export class Panes extends Table<PaneRow> {
  constructor(db: Database) {
    super(db, { name: "panes", json: ["place", "progress"], booleans: ["typed_to", "closing"] });
  }

  all(): PaneRow[] {
    return this.where("1");
  }

  of(agentId: string): PaneRow | null {
    return this.first("agent_id = ?", agentId);
  }

  /** The panes that are due, and the closing ones of these agents. */
  due(now: number, agentIds: string[]): PaneRow[] {
    const ofAgents = `closing AND agent_id ${IN_LIST}`;
    return this.where(`due_at <= ? OR (${ofAgents})`, now, JSON.stringify(agentIds));
  }

  /** The idle and parked agents that keep a pane, the most recently active first. */
  idleAgentIds(): string[] {
    return this.db.column(`SELECT agent_id FROM panes CROSS JOIN agents ON agents.id = agent_id
      WHERE NOT closing AND status IN ('idle', 'parked')
      ORDER BY (SELECT ended_at FROM turns WHERE agent_id = panes.agent_id ORDER BY number DESC LIMIT 1) DESC`);
  }
}
