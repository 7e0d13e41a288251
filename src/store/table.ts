import { OrcrError } from "../contract/errors.js";
import { parseExact, stringifyExact } from "../os/json/exact.js";
import type { Database, Parameter } from "./database.js";

interface TableShape<Row> {
  name: string;
  /** A view to read from instead. */
  view?: string;
  json?: (keyof Row)[];
  /** JSON that an agent wrote, whose long numbers keep their digits. */
  exact?: (keyof Row)[];
  booleans?: (keyof Row)[];
}

/** Rows in and out of one table. Column names and clauses come from orcr's code; all values are bound. */
export class Table<Row extends object, Guarded extends keyof Row = never> {
  constructor(
    protected readonly db: Database,
    protected readonly shape: TableShape<Row>,
  ) {}

  /** Returns the new row's integer id. Columns that are left out take their defaults. */
  insert(row: Partial<Row>, verb: "INSERT" | "REPLACE" = "INSERT"): number {
    const columns = Object.keys(row);
    const marks = columns.map(() => "?");
    const sql = `${verb} INTO ${this.shape.name} (${columns.join()}) VALUES (${marks.join()})`;
    return this.db.run(sql, ...this.encode(row));
  }

  /** Returns a copy of `row` with the changes. `row` itself stays as it was read. */
  update<Given extends Row & { id: Parameter }>(row: Given, changes: Omit<Partial<Row>, Guarded>): Given {
    const columns = Object.keys(changes).map((column) => `${column} = ?`);
    this.db.run(
      `UPDATE ${this.shape.name} SET ${columns.join()} WHERE id = ?`,
      ...this.encode(changes as Partial<Row>),
      row.id,
    );
    return { ...row, ...changes };
  }

  remove(id: Parameter): void {
    this.db.run(`DELETE FROM ${this.shape.name} WHERE id = ?`, id);
  }

  find(id: Parameter): Row | null {
    return id === null ? null : this.first("id = ?", id);
  }

  /** For an id that another row refers to. Only a removal by another process can make it fail. */
  get(id: Parameter): Row {
    const row = this.find(id);
    if (row) return row;
    throw new OrcrError("not_found", `${id} has been removed from ${this.shape.name}.`, {
      hint: "`orcr agent ls --all` lists what is left.",
    });
  }

  protected first(clause: string, ...parameters: Parameter[]): Row | null {
    return this.where(`${clause} LIMIT 1`, ...parameters)[0] ?? null;
  }

  protected where(clause: string, ...parameters: Parameter[]): Row[] {
    return this.select(`SELECT * FROM ${this.shape.view ?? this.shape.name} WHERE ${clause}`, ...parameters);
  }

  protected select<Selected = Row>(sql: string, ...parameters: Parameter[]): Selected[] {
    const { json = [], exact = [], booleans = [] } = this.shape;
    const rows = this.db.all<Record<keyof Row, unknown>>(sql, ...parameters);
    for (const row of rows) {
      for (const column of json) if (typeof row[column] === "string") row[column] = this.parse(column, row[column]);
      for (const column of exact) if (typeof row[column] === "string") row[column] = parseExact(row[column]);
      for (const column of booleans) row[column] = row[column] === 1;
    }
    return rows as Selected[];
  }

  protected parse(_column: keyof Row, json: string): unknown {
    return JSON.parse(json);
  }

  private encode(row: Partial<Row>): Parameter[] {
    return Object.keys(row).map((column) => {
      const value = row[column as keyof Row];
      if (value === null || value === undefined) return null;
      if (this.shape.json?.includes(column as keyof Row)) return JSON.stringify(value);
      if (this.shape.exact?.includes(column as keyof Row)) return stringifyExact(value);
      return typeof value === "boolean" ? Number(value) : (value as Parameter);
    });
  }
}

export type Columns<Row> = Omit<Partial<Row>, "status">;

/** A table whose rows have a status that `update` can't change. Only `core/states` calls `move`. */
export class StatusTable<Row extends { id: Parameter; status: string }> extends Table<Row, "status"> {
  statusOf(id: Parameter): Row["status"] | null {
    return this.db.value(`SELECT status FROM ${this.shape.name} WHERE id = ?`, id);
  }

  move(row: Row, status: Row["status"], changes: Columns<Row>): Row {
    return this.update(row, { ...changes, status });
  }
}
