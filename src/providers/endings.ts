import type { Blocked } from "../contract/blocked.js";
import type { Failure } from "../contract/errors.js";
import type { Ending } from "./session.js";

export const MEND_HINT = "Mend the cause, then start again or use `agent resume --recover`.";

export const SILENT_INTERRUPT: Ending = { status: "interrupted", silent: true };

/** A failure that is orcr's finding: the provider died, talked nonsense or didn't take a setting. */
export function failed(failure: Failure): Ending {
  return { status: "failed", failure, reported: false };
}

/** A failure that is the provider's own word on its turn. */
export function reportedFailure(failure: Failure): Ending {
  return { status: "failed", failure, reported: true };
}

/** The provider has stopped, with no answer, at something that the caller can clear. */
export function stoppedAt(blocked: Blocked): Ending {
  return { status: "blocked", blocked, text: null };
}
