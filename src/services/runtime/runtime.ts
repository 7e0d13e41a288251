import { type Config, DEFAULT_CONFIG } from "../../config/defaults.js";
import { OrcrError } from "../../contract/errors.js";
import { minimalEnvironment } from "../../os/detach.js";
import type { Environment } from "../../os/environment.js";
import { Home } from "../../os/home.js";
import { isSandboxed } from "../../providers/registry.js";
import type { DatabaseOptions } from "../../store/database.js";
import { Store } from "../../store/store.js";

/** One process's hold on an ORCR_HOME. */
export class Runtime {
  readonly home: Home;
  readonly store: Store;
  /** Inside an agent's sandbox children die with the verb and pids mean nothing, so orcr only reads there. */
  readonly sandboxed: boolean;
  /** The environment of the orcr processes that this one starts. */
  readonly ownEnvironment: Environment;

  constructor(env: Environment, options: Pick<DatabaseOptions, "whileLocked"> = {}) {
    this.home = new Home(env);
    this.sandboxed = isSandboxed(env);
    this.store = new Store(this.home.store, { ...options, readonly: this.sandboxed });
    this.ownEnvironment = { ...minimalEnvironment(env), ORCR_HOME: this.home.root };
  }

  get config(): Config {
    return { ...DEFAULT_CONFIG, ...this.store.meta.get("config") };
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
