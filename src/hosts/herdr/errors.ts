import { OrcrError } from "../../contract/errors.js";

const CHECK_HINT = "Run `orcr status --check` to see how this herdr differs, or use `--host headless`.";

/** Nothing listens on the session's socket. */
export class NotRunning extends OrcrError {
  readonly reason = "not_running";

  constructor(session: string) {
    super("host_unavailable", `The herdr session ${session} is not running.`, { hint: "Try again." });
  }
}

/** herdr answered with an error of its own. */
export class Refusal extends OrcrError {
  constructor(
    method: string,
    readonly reason: string,
    message: string,
  ) {
    const misunderstood = reason === "invalid_request" || reason === "unknown_method";
    super(misunderstood ? "protocol_mismatch" : "host_unavailable", `herdr refused ${method}: ${message}`, {
      hint: CHECK_HINT,
      details: { method, reason },
    });
  }
}

/** A handler for `catch` that gives undefined for a `Refusal` or `NotRunning` with one of these reasons. */
export function ignoring(...reasons: string[]): (thrown: unknown) => undefined {
  return (thrown) => {
    if (!(thrown instanceof Refusal || thrown instanceof NotRunning) || !reasons.includes(thrown.reason)) throw thrown;
  };
}

export function unreadable(what: string): OrcrError {
  return new OrcrError("protocol_mismatch", `orcr can't read herdr's answer to ${what}.`, { hint: CHECK_HINT });
}
