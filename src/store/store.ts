import { Agents } from "./agents.js";
import { Attachments } from "./attachments.js";
import { Attempts } from "./attempts.js";
import { Backlog } from "./backlog.js";
import { Budgets } from "./budgets.js";
import { Checklist } from "./checklist.js";
import type { Database } from "./database.js";
import { Events } from "./events.js";
import { Hooks } from "./hooks.js";
import { Images } from "./images.js";
import { Inputs } from "./inputs.js";
import { Intents } from "./intents.js";
import { Kept } from "./kept.js";
import { Keys } from "./keys.js";
import { Ledger } from "./ledger.js";
import { Loops } from "./loops.js";
import { Meta } from "./meta.js";
import { Nodes } from "./nodes.js";
import { Panes, UnclosedPanes } from "./panes.js";
import { Quotas } from "./quotas.js";
import { Receipts } from "./receipts.js";
import { Runs } from "./runs.js";
import { Schedule } from "./schedule.js";
import { Snapshots } from "./snapshots.js";
import { Spans } from "./spans.js";
import { Teams } from "./teams.js";
import { Trash } from "./trash.js";
import { Turns } from "./turns.js";
import { type Folder, Vault } from "./vault.js";
import { Waits } from "./waits.js";

/** Everything that orcr records: the tables of `$ORCR_HOME/orcr.db`, and the vault's files. */
export interface Store {
  db: Database;
  agents: Agents;
  attachments: Attachments;
  attempts: Attempts;
  backlog: Backlog;
  budgets: Budgets;
  checklist: Checklist;
  events: Events;
  hooks: Hooks;
  images: Images;
  inputs: Inputs;
  intents: Intents;
  kept: Kept;
  keys: Keys;
  ledger: Ledger;
  loops: Loops;
  meta: Meta;
  nodes: Nodes;
  panes: Panes;
  quotas: Quotas;
  receipts: Receipts;
  runs: Runs;
  schedule: Schedule;
  snapshots: Snapshots;
  spans: Spans;
  teams: Teams;
  trash: Trash;
  turns: Turns;
  unclosedPanes: UnclosedPanes;
  vault: Vault;
  waits: Waits;
}

/** The methods that change something. */
type Writes =
  | "absorbEntries"
  | "add"
  | "addEntry"
  | "append"
  | "checkpoint"
  | "dryRun"
  | "expire"
  | "finishChanges"
  | "follow"
  | "followNone"
  | "forget"
  | "insert"
  | "markLanded"
  | "move"
  | "record"
  | "release"
  | "remove"
  | "repoint"
  | "run"
  | "save"
  | "savepoint"
  | "set"
  | "setTimer"
  | "shrink"
  | "spend"
  | "take"
  | "unfollow"
  | "update"
  | "withWriteAhead"
  | "write";

/** The store as all code outside `core/` has it, which can't change it. */
export type StoreReader = { readonly [Name in keyof Store]: Omit<Store[Name], Writes> };

export function openStore(db: Database, vaultFolder: Folder): Store {
  return {
    db,
    agents: new Agents(db),
    attachments: new Attachments(db),
    attempts: new Attempts(db),
    backlog: new Backlog(db),
    budgets: new Budgets(db),
    checklist: new Checklist(db),
    events: new Events(db),
    hooks: new Hooks(db),
    images: new Images(db),
    inputs: new Inputs(db),
    intents: new Intents(db),
    kept: new Kept(db),
    keys: new Keys(db),
    ledger: new Ledger(db),
    loops: new Loops(db),
    meta: new Meta(db),
    nodes: new Nodes(db),
    panes: new Panes(db),
    quotas: new Quotas(db),
    receipts: new Receipts(db),
    runs: new Runs(db),
    schedule: new Schedule(db),
    snapshots: new Snapshots(db),
    spans: new Spans(db),
    teams: new Teams(db),
    trash: new Trash(db),
    turns: new Turns(db),
    unclosedPanes: new UnclosedPanes(db),
    vault: new Vault(db, vaultFolder),
    waits: new Waits(db),
  };
}
