import { type Failure, OrcrError } from "../../contract/errors.js";
import { STOP_WAIT_MS } from "../../services/waits/until.js";

/**
 * Turns SIGINT and SIGTERM into an abort, which the verb answers with its own envelope. `giveUp` is called on a
 * second signal, or if the verb is still running when its turn should long have stopped.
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
