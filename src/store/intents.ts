import type { Worktree } from "../contract/agent.js";
import type { Edit } from "../contract/changes.js";
import type { Database } from "./database.js";
import { Table } from "./table.js";

/** Files that are to be taken back, or put back, in the agent's cwd. */
export interface Restoration {
  do: "restore";
  edits: Edit[];
  /** The turns that it is for. `undo` is the part of each in an undo, and null when it is put back. */
  turns: { id: number; undo: Edit[] | null }[];
  began_at: number;
}

export interface Landed {
  landing: NonNullable<Worktree["landed"]>;
  /** The id of the store's newest turn when the work was committed. A later one is no part of it. */
  last_turn_id: number;
}

/** A branch that is to move on to a commit which has the agent's work. */
export interface Advance extends Landed {
  do: "land";
  /** Whether its git runs the repository's own filters. Its files are taken back in the same way. */
  trusted: boolean;
  /** Where the branch is until then. */
  from: string;
  /** The checkout whose files go with it, if one is on that branch. */
  checkout: string | null;
  /** The git directory of that checkout, or else of the repository. */
  git_directory: string;
  began_at: number;
}

/** A change to the user's files that is under way, so that a crash can't leave it half made. */
export interface IntentRow {
  /** Names the lock that is held while it is made. */
  id: string;
  agent_id: string;
  plan: Restoration | Advance;
}

export class Intents extends Table<IntentRow> {
  constructor(db: Database) {
    super(db, { name: "intents", json: ["plan"] });
  }

  ids(): string[] {
    return this.db.column("SELECT id FROM intents");
  }
}
