import type { Environment } from "../../os/environment.js";
import { Home } from "../../os/home.js";
import { Runtime } from "../../services/runtime/runtime.js";

const shared = new Map<string, { runtime: Runtime; calls: number }>();

/**
 * Calls that are in flight together share a runtime, and with it one connection, one watch and one sweep a second.
 * The last to end closes it, so an idle program has nothing open, and sees a store that was replaced in the meantime.
 */
export function borrowRuntime(): { runtimeFor(env: Environment): Runtime } & Disposable {
  const releases: (() => void)[] = [];
  return {
    runtimeFor(env) {
      const key = JSON.stringify([new Home(env).root, env]);
      const entry = shared.get(key) ?? { runtime: new Runtime(env), calls: 0 };
      shared.set(key, entry);
      entry.calls++;
      releases.push(() => {
        if (--entry.calls > 0) return;
        shared.delete(key);
        entry.runtime.store.db.close();
      });
      return entry.runtime;
    },
    [Symbol.dispose]() {
      for (const release of releases) release();
    },
  };
}
