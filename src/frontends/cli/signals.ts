import { type Failure, OrcrError } from "../../contract/errors.js";
import { STOP_WAIT_MS } from "../../services/waits/until.js";

/**
 * Turns SIGINT and SIGTERM into an abort, which the verb answers with its own envelope. A second signal, or a verb
 * that takes longer than stopping a turn can, gets `giveUp`.
 */
export function trapSignals(giveUp: (error: Failure) => void): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      const error = new OrcrError("interrupted", `Interrupted by ${signal}.`, {
        hint: "`orcr agent ls` shows what is still running.",
        details: { signal },
      });
      if (controller.signal.aborted) giveUp(error.failure);
      controller.abort(error);
      setTimeout(giveUp, STOP_WAIT_MS + 1000, error.failure);
    });
  }
  return controller.signal;
}
