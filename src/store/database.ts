import { dirname } from "node:path";
import type { Statement } from "better-sqlite3";
import { messageOf, OrcrError, systemCode } from "../contract/errors.js";
import { makePrivateDirectory } from "../os/files.js";
import { type Connection, connect } from "../os/sqlite.js";
import { noteStandstill } from "../os/time.js";
import { migrate } from "./migrate.js";

const BUSY_TIMEOUT_MS = 20_000;
/** How long one try lasts, in a process that waits for the lock without limit. */
const PATIENT_STEP_MS = 1000;
/**
 * SQLite's writers don't queue. One that finds the store locked sleeps for 1, 2 and 5 ms, and then ever longer, up to
 * 100 ms. At first orcr's writers start over after this long, so that they find the short gaps of a large change.
 */
export const EAGER_STEP_MS = 8;
const EAGER_STEPS = PATIENT_STEP_MS / EAGER_STEP_MS;
/** Writers are held up for as long as a checkpoint waits. */
const CHECKPOINT_WAIT_MS = 100;

/** What the machine can do to the store, and the way out of each. */
const FAULTS: [codes: RegExp, hint: string][] = [
  [/^(SQLITE_FULL|ENOSPC|EDQUOT)/, "Free some disk space, then try again."],
  [/^SQLITE_(CORRUPT|NOTADB)/, "Restore orcr.db from a backup, or move it away to start with an empty store."],
  [/^SQLITE_(BUSY|PROTOCOL)/, "Another process keeps the store locked, perhaps a stopped one. End it, then try again."],
  [
    /^(SQLITE_(READONLY|CANTOPEN|IOERR|PERM)|EACCES|EPERM|EROFS|ENOTDIR|EEXIST|ENOENT|EIO|EFBIG|ENAMETOOLONG)/,
    "Make ORCR_HOME a directory that this user can write, on a local disk with free space.",
  ],
];

export type Parameter = string | number | null;

export interface DatabaseOptions {
  readonly: boolean;
  /** With this it outwaits any lock, and calls it each second meanwhile. It is for a process that has no caller to tell. */
  whileLocked?: () => void;
  /** A serialized store to copy into memory, which is quicker than migrating an empty one. */
  image?: Buffer;
}

/** The SQLite file, with the machine's faults turned into `store_unavailable`. */
export class Database {
  private readonly connection: Connection;
  private readonly busyTimeoutMs: number;
  private readonly statements = new Map<string, Statement<Parameter[]>>();
  /** The columns of each statement that has given a row. */
  private readonly shapes = new Map<string, { names: string[]; blank: object }>();

  constructor(
    private readonly path: string,
    private readonly options: DatabaseOptions,
  ) {
    const { readonly, whileLocked, image } = options;
    this.busyTimeoutMs = whileLocked ? PATIENT_STEP_MS : BUSY_TIMEOUT_MS;
    this.connection = this.guard(() => {
      if (!readonly) makePrivateDirectory(dirname(path));
      const connection = connect(image ?? path, { readonly, timeout: this.busyTimeoutMs });
      migrate(connection, BUSY_TIMEOUT_MS);
      return connection;
    });
  }

  /** The addon is slow to make objects, so it gives arrays, and each row is a copy of a blank one that is filled in. */
  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.arrays(sql, parameters).map((values) => {
      const { names, blank } = this.shapeOf(sql, values.length);
      const row: Record<string, unknown> = { ...blank };
      for (let at = 0; at < names.length; at++) row[names[at] as string] = values[at];
      return row as Row;
    });
  }

  /** The first column of each row. */
  column<Value>(sql: string, ...parameters: Parameter[]): Value[] {
    return this.arrays(sql, parameters).map((values) => values[0] as Value);
  }

  value<Value>(sql: string, ...parameters: Parameter[]): Value | null {
    return this.column<Value>(sql, ...parameters)[0] ?? null;
  }

  /** After an INSERT it returns the new row's integer id. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.guard(() => this.prepare(sql).run(...parameters)).lastInsertRowid);
  }

  /** Joins the open transaction, or takes the write lock at once. A deferred one would fail when it met a writer. */
  write<Result>(work: () => Result): Result {
    if (this.connection.inTransaction) return work();
    return this.locked(() => {
      const result = this.guard(work);
      this.run("COMMIT");
      return result;
    });
  }

  /** Within a transaction: if `work` throws, only its own changes are undone. */
  savepoint<Result>(work: () => Result): Result {
    return this.guard(this.connection.transaction(work));
  }

  /** Runs `work` as a write transaction, and then undoes it. */
  dryRun<Result>(work: () => Result): Result {
    return this.locked(work);
  }

  /** All reads in `work` see one moment. */
  snapshot<Result>(work: () => Result): Result {
    return this.guard(() => this.connection.transaction(work).deferred());
  }

  /** Lets this connection's statements call a function by that name. */
  define(name: string, body: (value: number) => string): void {
    this.connection.function(name, body);
  }

  /** From now on this connection overwrites what it deletes, which would otherwise stay readable in the file. */
  wipeDeletions(): void {
    this.connection.pragma("secure_delete = ON");
  }

  /** Gives up to that many unused pages back to the file system. False once that does nothing. */
  shrink(pages: number): boolean {
    const before = this.value("PRAGMA page_count");
    this.guard(() => this.connection.exec(`PRAGMA incremental_vacuum(${pages})`));
    return this.value("PRAGMA page_count") !== before;
  }

  /** The file shrinks, and the log forgets what was deleted, only at a checkpoint. If others are busy, a later one does it. */
  checkpoint(): void {
    this.waitingAtMost(CHECKPOINT_WAIT_MS, () => this.guard(() => this.connection.pragma("wal_checkpoint(TRUNCATE)")));
  }

  close(): void {
    this.connection.close();
  }

  /** Runs `work` with the write lock, and undoes whatever it has not committed. */
  private locked<Result>(work: () => Result): Result {
    this.begin();
    try {
      return work();
    } finally {
      if (this.connection.inTransaction) this.run("ROLLBACK");
    }
  }

  private begin(): void {
    const { whileLocked } = this.options;
    for (let step = 1; ; step++) {
      const eager = step <= EAGER_STEPS;
      const waitMs = eager ? EAGER_STEP_MS : this.busyTimeoutMs;
      try {
        this.waitingAtMost(waitMs, () => this.run("BEGIN IMMEDIATE"));
        return;
      } catch (thrown) {
        if (!isStoreLocked(thrown) || !(eager || whileLocked)) throw thrown;
        if (whileLocked && step >= EAGER_STEPS) {
          noteStandstill(PATIENT_STEP_MS);
          whileLocked();
        }
      }
    }
  }

  private waitingAtMost(ms: number, work: () => void): void {
    this.connection.exec(`PRAGMA busy_timeout = ${ms}`);
    try {
      work();
    } finally {
      this.connection.exec(`PRAGMA busy_timeout = ${this.busyTimeoutMs}`);
    }
  }

  private arrays(sql: string, parameters: Parameter[]): unknown[][] {
    return this.guard(() => this.prepare(sql).all(...parameters) as unknown[][]);
  }

  /** A newer orcr may add columns while this one runs. */
  private shapeOf(sql: string, width: number): { names: string[]; blank: object } {
    const known = this.shapes.get(sql);
    if (known?.names.length === width) return known;
    const names = this.prepare(sql)
      .columns()
      .map(({ name }) => name);
    const shape = { names, blank: Object.fromEntries(names.map((name) => [name, null])) };
    this.shapes.set(sql, shape);
    return shape;
  }

  private prepare(sql: string): Statement<Parameter[]> {
    const known = this.statements.get(sql);
    if (known) return known;
    // SQLite compiles a statement anew for each value that is bound to a bare LIMIT.
    const statement = this.connection.prepare<Parameter[]>(sql.replaceAll("LIMIT ?", "LIMIT +?"));
    this.statements.set(sql, statement.reader ? statement.raw() : statement);
    return statement;
  }

  /** Turns a fault of the machine in `work` into `store_unavailable`. */
  guard<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (thrown) {
      const cause = systemCode(thrown) ?? "";
      const [, hint] = FAULTS.find(([codes]) => codes.test(cause)) ?? [];
      if (hint === undefined) throw thrown;
      throw new OrcrError("store_unavailable", `Can't use the store ${this.path}: ${messageOf(thrown)}`, {
        hint,
        retryable: cause.startsWith("SQLITE_BUSY"),
        details: { cause },
      });
    }
  }
}

export function isStoreFault(thrown: unknown): thrown is OrcrError {
  return thrown instanceof OrcrError && thrown.failure.code === "store_unavailable";
}

export function isStoreLocked(thrown: unknown): boolean {
  return isStoreFault(thrown) && thrown.failure.retryable;
}
