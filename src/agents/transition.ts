import { rmSync } from "node:fs";
import { OrcrError } from "../contract/errors.js";
import { ring } from "../os/bell.js";
import { detach } from "../os/detach.js";
import { ownProgram } from "../os/programs.js";
import type { Runtime } from "./runtime.js";
import { startExporter } from "./tracing/exports.js";
import { admit } from "./turns/admission.js";
import { runnerRole } from "./turns/attempts.js";
import type { Tx } from "./tx.js";
import { keepAlarm } from "./upkeep/alarm.js";

/**
 * The one way to change the store. `change` and whatever it makes room for commit together; runners are started and
 * waiters woken only afterwards, so a crash at any point leaves an intent that the next sweep can act on.
 */
export function transition<Result>(runtime: Runtime, change: (tx: Tx) => Result): Result {
  refuseInSandbox(runtime);
  const { store, home } = runtime;
  const { tx, result } = store.db.write(() => {
    const tx: Tx = {
      store,
      home,
      config: runtime.config,
      now: Date.now(),
      launches: [],
      exporters: [],
      wakeRunners: false,
      undos: [],
      discards: [],
    };
    try {
      const result = change(tx);
      admit(tx);
      return { tx, result };
    } catch (thrown) {
      for (const undo of tx.undos.toReversed()) undo();
      throw thrown;
    }
  });
  for (const file of tx.discards) rmSync(file, { force: true });
  ring(home.bell);
  if (tx.wakeRunners) ring(home.runnerBell);
  for (const id of tx.launches) detach([...ownProgram("runner"), id], runnerRole(id), runtime.ownEnvironment);
  for (const collector of tx.exporters) startExporter(runtime, collector);
  keepAlarm(runtime);
  return result;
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
