import { randomUUID } from "node:crypto";
import { join } from "node:path";
import Database from "better-sqlite3";
import type { Bench } from "./measure.js";

/** Copies a finished agent with its turn and events, since starting so many would take hours. */
export function multiply(bench: Bench, original: string, copies: number) {
  const store = new Database(join(bench.orcrHome, "orcr.db"));
  const copier = (table: string, key: string) => {
    const rows = store.prepare(`SELECT * FROM ${table} WHERE ${key} = ?`).all(original) as object[];
    const columns = Object.keys(rows[0]);
    const insert = store.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map((name) => `@${name}`)})`);
    return (changes: object) => rows.map((row) => insert.run({ ...row, ...changes }));
  };
  const [node, agent] = [copier("nodes", "id"), copier("agents", "id")];
  const [turns, events] = [copier("turns", "agent_id"), copier("events", "agent_id")];
  store.transaction(() => {
    for (let count = 0; count < copies; count++) {
      const id = randomUUID();
      node({ ordinal: null, id, path: `team_${Math.floor(count / 50)}/file_${count}`, created_at: Date.now() });
      agent({ id });
      turns({ id: null, agent_id: id });
      events({ cursor: null, agent_id: id });
    }
  })();
  const total = store.prepare("SELECT count(*) FROM events").pluck().get() as number;
  store.close();
  return { events: total };
}
