import { apply, type Event, type EventType, type Result } from "../../../src/core/apply.js";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import type { Effect, WorkerKind } from "../../../src/core/transaction/effects.js";
import { configOf } from "../../../src/core/transaction/tx.js";
import { sha256 } from "../../../src/os/hash.js";
import { Home } from "../../../src/os/home.js";
import { connect } from "../../../src/os/sqlite.js";
import { getProvider } from "../../../src/providers/registry.js";
import { Database } from "../../../src/store/database.js";
import { migrate } from "../../../src/store/migrate.js";
import { openStore } from "../../../src/store/store.js";
import type { Folder } from "../../../src/store/vault.js";

/** Thrown through the process that was dispatching, which then does nothing more. */
export class Crash extends Error {}

export const START = Date.UTC(2030, 0, 1);

/** The migrations take longer than most tests, so they run once. */
const EMPTY_STORE = migratedImage();

/** The real rules on SQLite in memory, with a fake clock, fake files and fake effects. */
export class Machine {
  now = START;
  /** The vault's files. */
  readonly files = new Map<string, string>();
  readonly store = openStore(new Database(":memory:", { readonly: false, image: EMPTY_STORE }), folderOf(this.files));
  readonly home = new Home({ ORCR_HOME: "/orcr" });
  readonly provider = getProvider;
  /** The workers that have been started, and have yet to run. */
  readonly starting: { kind: WorkerKind; token: string }[] = [];
  /** The locks that some process holds. */
  readonly locks = new Set<string>();
  alarmAt: number | null = null;
  /** Those of the latest transaction. */
  effects: Effect[] = [];
  /** The job that the latest transaction added to the backlog. */
  job: number | null = null;
  /** Counts down with each step of a dispatch: the commit, the vault's changes, and each effect. At 0 it crashes. */
  crashIn = Number.POSITIVE_INFINITY;
  /** Called after each commit. */
  onCommit: (event: Event<EventType>) => void = () => {};
  private ids = 0;

  /** `room` is how many nodes one transaction may change. */
  constructor(
    config = {},
    readonly room = 25,
  ) {
    this.store.meta.set("config", config);
  }

  get config() {
    return configOf(this.store);
  }

  newId = () => sha256(String(this.ids++)).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

  /** Does what `services/runtime/dispatch.ts` does. */
  dispatch<Type extends EventType>(event: Event<Type>): Result<Type> {
    const { store, home, provider, newId, room } = this;
    const { result, effects, job } = store.db.write(() => {
      const applied = apply({ store, home, provider, newId, room }, this.now, event);
      this.step();
      return applied;
    });
    Object.assign(this, { effects, job });
    this.onCommit(event);
    if (store.vault.hasChanges) {
      this.step();
      store.vault.finishChanges();
    }
    for (const effect of effects) {
      this.step();
      if (effect.type === "StartWorker") this.starting.push(effect);
      if (effect.type === "SetAlarm") this.setAlarm();
    }
    return result;
  }

  /** Like `dispatch`, and then does all that the event added to the backlog. */
  dispatchWhole<Type extends EventType>(event: Event<Type>): Result<Type> {
    const result = this.dispatch(event);
    const { job } = this;
    while (job !== null && this.store.backlog.next(job) !== null) this.dispatch({ type: "BacklogContinued", job });
    return result;
  }

  setAlarm() {
    const wanted = alarmTime(this.store, this.now);
    this.alarmAt = wanted && Math.min(wanted, this.alarmAt ?? wanted);
  }

  private step() {
    if (this.crashIn-- === 0) throw new Crash();
  }
}

function migratedImage() {
  const connection = connect(":memory:", {});
  migrate(connection, 0);
  return connection.serialize();
}

function folderOf(files: Map<string, string>): Folder {
  return {
    path: (name) => `/env/${name}`,
    read: (name) => files.get(name) ?? null,
    write(names, content) {
      for (const name of names) files.set(name, content);
    },
    move(from, to) {
      const content = files.get(from);
      if (content !== undefined) files.set(to, content).delete(from);
    },
    remove(name) {
      for (const file of files.keys()) if (`${file}/`.startsWith(`${name}/`)) files.delete(file);
    },
  };
}
