import { Agents } from "./agents.js";
import { Attachments } from "./attachments.js";
import { Attempts } from "./attempts.js";
import { Backlog } from "./backlog.js";
import { Budgets } from "./budgets.js";
import { Checklist } from "./checklist.js";
import { Database, type DatabaseOptions } from "./database.js";
import { Events } from "./events.js";
import { Inputs } from "./inputs.js";
import { Kept } from "./kept.js";
import { Keys } from "./keys.js";
import { Loops } from "./loops.js";
import { Meta } from "./meta.js";
import { Nodes } from "./nodes.js";
import { Panes } from "./panes.js";
import { Receipts } from "./receipts.js";
import { Runs } from "./runs.js";
import { Schedule } from "./schedule.js";
import { Spans } from "./spans.js";
import { Teams } from "./teams.js";
import { Trash } from "./trash.js";
import { Turns } from "./turns.js";
import { Waits } from "./waits.js";

/** `$ORCR_HOME/orcr.db`, a table at a time. */
export class Store {
  readonly db: Database;
  readonly agents: Agents;
  readonly attachments: Attachments;
  readonly attempts: Attempts;
  readonly backlog: Backlog;
  readonly budgets: Budgets;
  readonly checklist: Checklist;
  readonly events: Events;
  readonly inputs: Inputs;
  readonly kept: Kept;
  readonly keys: Keys;
  readonly loops: Loops;
  readonly meta: Meta;
  readonly nodes: Nodes;
  readonly panes: Panes;
  readonly receipts: Receipts;
  readonly runs: Runs;
  readonly schedule: Schedule;
  readonly spans: Spans;
  readonly trash: Trash;
  readonly teams: Teams;
  readonly turns: Turns;
  readonly waits: Waits;

  constructor(path: string, options: DatabaseOptions) {
    this.db = new Database(path, options);
    this.agents = new Agents(this.db);
    this.attachments = new Attachments(this.db);
    this.attempts = new Attempts(this.db);
    this.backlog = new Backlog(this.db);
    this.budgets = new Budgets(this.db);
    this.checklist = new Checklist(this.db);
    this.events = new Events(this.db);
    this.inputs = new Inputs(this.db);
    this.kept = new Kept(this.db);
    this.keys = new Keys(this.db);
    this.loops = new Loops(this.db);
    this.meta = new Meta(this.db);
    this.nodes = new Nodes(this.db);
    this.panes = new Panes(this.db);
    this.receipts = new Receipts(this.db);
    this.runs = new Runs(this.db);
    this.schedule = new Schedule(this.db);
    this.spans = new Spans(this.db);
    this.trash = new Trash(this.db);
    this.teams = new Teams(this.db);
    this.turns = new Turns(this.db);
    this.waits = new Waits(this.db);
  }
}
