import { failure, OrcrError } from "../../../src/contract/errors.js";
import type { Message } from "../../../src/contract/session.js";
import { Core, SECRET } from "../support/core.js";
import type { Runner } from "../support/runner.js";

export const MAX_LIVE = 3;

/** A core with small limits, and a record of what its callers were promised and its providers were given. */
export class World extends Core {
  /** The id of each message that `send` accepted, by its mark. */
  readonly accepted = new Map<string, number>();
  /** How often each marked prompt may have reached a model. */
  readonly given = new Map<string, number>();
  /** The teams that are being staged. */
  readonly staging = [];
  /** The supervisors whose command's processes are gone. */
  readonly cleaningUp = new Set<string>();
  private marks = 0;

  constructor(room: number) {
    super({ max_live: MAX_LIVE, max_idle_panes: 1, max_depth: 3, max_descendants: 12 }, room);
  }

  /** A text that no other call has. Some hold a secret. */
  mark(secret = false) {
    return `mark-${this.marks++}${secret ? ` ${SECRET}` : ""}`;
  }

  liveRunners() {
    return [...this.runners.values()].filter(({ attemptId }) => this.locks.has(attemptId));
  }

  /** The runs that have a live supervisor. */
  supervised() {
    return this.store.runs.supervised().filter(({ launch }) => this.locks.has(launch));
  }

  noteGiven({ text }: Message) {
    // A secret in mail that is still unread when its agent ends is deleted then, with the agent's others.
    const redacted = [...text.matchAll(/^(mark-\d+) \[API_TOKEN\]$/gm)].find(
      ([, mark]) => !this.store.db.value("SELECT 1 FROM outlived WHERE text LIKE ?", `${mark} %`),
    );
    if (redacted) throw new Error(`a provider was given a redacted prompt: ${redacted[1]}`);
    for (const [mark] of text.matchAll(/^mark-\d+/gm)) this.given.set(mark, (this.given.get(mark) ?? 0) + 1);
  }

  /** What a provider was sent and never acknowledged may still have reached the model. */
  dropRunner(runner: Runner) {
    for (const message of [...runner.taken.splice(0), ...runner.unacknowledged.splice(0)]) this.noteGiven(message);
    this.locks.delete(runner.attemptId);
  }
}

export const PROVIDER_FAULT = failure("agent_failed", `It broke, and said ${SECRET}.`);

/** A verb may be refused. Any other exception, and any from a worker's event, is a fault. */
export function unlessRefused(verb: () => unknown) {
  try {
    verb();
  } catch (thrown) {
    if (!(thrown instanceof OrcrError) || ["internal", "store_unavailable"].includes(thrown.failure.code)) throw thrown;
  }
}
