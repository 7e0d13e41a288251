import { rmSync } from "node:fs";
import { admit } from "../../core/scheduling/admission.js";
import { startExporter } from "../../core/tracing/exports.js";
import type { Tx } from "../../core/transaction/tx.js";
import { runnerRole } from "../../core/turns/attempts.js";
import { ring } from "../../os/bell.js";
import { detach } from "../../os/detach.js";
import { ownProgram } from "../../os/programs.js";
import { keepAlarm } from "./alarm.js";
import { type Runtime, refuseInSandbox } from "./runtime.js";

/** Each takes a millisecond or two. */
const NODES_AT_ONCE = 25;

/**
 * The way to change the store, unless no other process acts on the change. `change` and whatever it makes room for commit together; runners are started and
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
      room: NODES_AT_ONCE,
      job: null,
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
  for (const file of tx.discards) rmSync(file, { force: true, recursive: true });
  ring(home.bell);
  if (tx.wakeRunners) ring(home.runnerBell);
  for (const id of tx.launches)
    detach([...ownProgram("runner"), id], runnerRole(id), runtime.ownEnvironment, home.stderrFile(id));
  for (const collector of tx.exporters) startExporter(runtime, collector);
  keepAlarm(runtime);
  return result;
}
