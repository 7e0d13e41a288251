import type { Config } from "../../config/defaults.js";
import { OrcrError } from "../../contract/errors.js";
import { configOf, type ReadContext } from "../../core/transaction/tx.js";
import type { Environment } from "../../os/environment.js";
import { makePrivateDirectory } from "../../os/files.js";
import { Home } from "../../os/home.js";
import { ownEnvironmentOf } from "../../os/processes/programs.js";
import { getProvider, isSandboxed } from "../../providers/registry.js";
import { Database, type DatabaseOptions } from "../../store/database.js";
import { openStore, type Store, type StoreReader } from "../../store/store.js";
import { folderOnDisk } from "../../store/vault.js";

/** What one process has open of an ORCR_HOME. */
export class Runtime implements ReadContext {
  readonly home: Home;
  /** Only `dispatch` changes it. */
  readonly store: StoreReader;
  readonly provider = getProvider;
  /** Inside an agent's sandbox children die with the verb and pids mean nothing, so orcr only reads there. */
  readonly sandboxed: boolean;
  /** The environment of the orcr processes that this one starts. */
  readonly ownEnvironment: Environment;

  constructor(env: Environment, options: Pick<DatabaseOptions, "whileLocked"> = {}) {
    this.home = new Home(env);
    this.sandboxed = isSandboxed(env);
    const db = new Database(this.home.store, { ...options, readonly: this.sandboxed });
    this.store = openStore(db, folderOnDisk(this.home.path("env")));
    this.ownEnvironment = ownEnvironmentOf(this.home, env);
  }

  get config(): Config {
    return configOf(this.store);
  }
}

export function refuseInSandbox({ sandboxed }: Runtime): void {
  if (!sandboxed) return;
  throw new OrcrError(
    "not_permitted",
    "This shell is in an agent's sandbox, where orcr can only read. Nothing was changed.",
    {
      hint: "Use the tools of the MCP server named orcr, which runs outside the sandbox.",
      details: { sandboxed: true },
    },
  );
}

/** The store with its writing methods, for the files of this folder. */
export function writable(runtime: Runtime): Store {
  refuseInSandbox(runtime);
  return runtime.store as Store;
}

/** Keeps all other writers out meanwhile, so that what `work` reads of the store stays true. */
export function withWriteLock<Result>(runtime: Runtime, work: () => Result): Result {
  return writable(runtime).db.write(work);
}

/** Makes a folder in ORCR_HOME, or fails as the store would if that is not writable. */
export function makeHomeDirectory({ store }: Runtime, path: string): string {
  return store.db.guard(() => makePrivateDirectory(path));
}
