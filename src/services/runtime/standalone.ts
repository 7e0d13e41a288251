import { once } from "node:events";
import { OrcrError } from "../../contract/errors.js";
import { settlesWithin } from "../../os/time.js";
import type { Installation } from "../../providers/shared/provider.js";
import { runStandalone } from "../../providers/shared/standalone.js";
import type { Call } from "./call.js";

/** Runs a provider outside any turn, until `start_timeout` or a signal. `what` completes "NAME did not …". */
export function runWithDeadline<Source extends Installation, Result>(
  { runtime: { config }, signal }: Call,
  { name, what }: { name: string; what: string },
  source: Source,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  signal.throwIfAborted();
  return runStandalone(source, async (source) => {
    const done = work(source);
    const finished = new AbortController();
    const aborted = once(signal, "abort", { signal: finished.signal });
    const inTime = await settlesWithin(Promise.race([done, aborted]), config.start_timeout);
    finished.abort();
    signal.throwIfAborted();
    if (inTime) return done;
    throw new OrcrError("agent_failed", `${name} did not ${what} within ${config.start_timeout} ms.`, {
      hint: `Run ${source.command[0]} by hand to see what it waits for, or raise start_timeout in config.`,
    });
  });
}
