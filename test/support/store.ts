import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { Database as StoreFile } from "../../src/store/database.js";
import { scratchFolder } from "./stage.js";

let empty: Buffer | undefined;

/** The bytes of a store that has been migrated and never used. */
export function emptyStore() {
  if (empty) return empty;
  const folder = scratchFolder();
  new StoreFile(join(folder, "orcr.db"), { readonly: false }).close();
  empty = readFileSync(join(folder, "orcr.db"));
  rmSync(folder, { recursive: true });
  return empty;
}

export function withStore<Result>({ orcrHome }: { orcrHome: string }, work: (store: Database.Database) => Result) {
  const store = new Database(join(orcrHome, "orcr.db"), { timeout: 60_000 });
  try {
    return work(store);
  } finally {
    store.close();
  }
}

/** Whether every agent and run has ended. False too if the store can't say so at once. */
export function hasAllEnded({ orcrHome }: { orcrHome: string }) {
  let store: Database.Database | undefined;
  try {
    store = new Database(join(orcrHome, "orcr.db"), { readonly: true, timeout: 0 });
    return !store.prepare("SELECT 1 FROM nodes WHERE ended_at IS NULL").get();
  } catch {
    return false;
  } finally {
    store?.close();
  }
}

/** Changes the store behind orcr's back, which is how a test makes time pass. */
export function editStore(machine: { orcrHome: string }, sql: string) {
  withStore(machine, (store) => store.exec(sql));
}

/** Copies the store's only agent, with its one turn and all that belongs to that. */
export function cloneAgents(machine: { orcrHome: string }, count: number) {
  const part = (bytes: number) => `lower(hex(randomblob(${bytes})))`;
  const uuid = [4, 2, 2, 2, 6].map(part).join(" || '-' || ");
  const copies = {
    nodes: "ordinal = n + 1, id = uuid, path = 'group_' || (n / 100) || '/agent_' || n",
    agents: "id = uuid",
    turns: "id = n + 1, agent_id = uuid",
    attempts: `id = ${uuid}, turn_id = n + 1, agent_id = uuid`,
    inputs: "id = NULL, turn_id = n + 1, agent_id = uuid",
    spans: "id = NULL, turn_id = n + 1, node_id = uuid",
    events: "cursor = NULL, agent_id = uuid",
  };
  const copy = ([table, changes]: string[]) => `
    CREATE TEMP TABLE copy AS SELECT ${table}.*, n, uuid FROM clones CROSS JOIN ${table};
    UPDATE copy SET ${changes};
    ALTER TABLE copy DROP COLUMN n; ALTER TABLE copy DROP COLUMN uuid;
    INSERT INTO ${table} SELECT * FROM copy; DROP TABLE copy;`;
  editStore(
    machine,
    `PRAGMA cache_size = -200000; BEGIN;
    CREATE TEMP TABLE clones AS WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter LIMIT ${count})
    SELECT n, ${uuid} AS uuid FROM counter;
    ${Object.entries(copies).map(copy).join("")} COMMIT;`,
  );
}
