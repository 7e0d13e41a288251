import { failure, OrcrError } from "../../../src/contract/errors.js";
import type { Message } from "../../../src/contract/session.js";
import { Core, SECRET } from "../support/core.js";
import type { Runner } from "../support/runner.js";

export const MAX_LIVE = 3;
/** One history in three has them. */
const HOOKS = { blocked: ["b"], turn_ended: ["t"], run_ended: ["r"] };

/** A core with small limits, and a record of what its callers were promised and its providers were given. */
export class World extends Core {
  /** The id of each message that `send` accepted, by its mark. */
  readonly accepted = new Map<string, number>();
  /** How often each marked prompt may have reached any one model. */
  readonly given = new Map<string, number>();
  /** The teams that are being staged. */
  readonly staging = [];
  /** The supervisors whose command's processes are gone. */
  readonly cleaningUp = new Set<string>();
  private readonly models = new Map<string, (string | null)[]>();
  private marks = 0;

  constructor(room: number) {
    super(
      {
        max_live: MAX_LIVE,
        max_idle_panes: 1,
        max_depth: 3,
        max_descendants: 12,
        transient_retries: 1,
        hooks: room === 2 ? HOOKS : {},
      },
      room,
    );
  }

  /** A text that no other call has. Some hold a secret. */
  mark(secret = false) {
    return `mark-${this.marks++}${secret ? ` ${SECRET}` : ""}`;
  }

  /** The indexes in `starting` of the hooks' workers, or of the others. */
  startingAt(ofHooks: boolean) {
    return this.starting.flatMap(({ kind }, at) => ((kind === "hook") === ofHooks ? [at] : []));
  }

  liveHooks() {
    return this.store.hooks.launched().filter(({ id }) => this.locks.has(id));
  }

  liveRunners() {
    return [...this.runners.values()].filter(({ attemptId }) => this.locks.has(attemptId));
  }

  /** The runs that have a live supervisor. */
  supervised() {
    return this.store.runs.supervised().filter(({ launch }) => this.locks.has(launch));
  }

  /** A provider that takes over is given the request once more, so each has its own count. */
  noteGiven({ text }: Message, model: string | null) {
    // A secret in mail that is still unread when its agent ends is deleted then, with the agent's others.
    const redacted = [...text.matchAll(/^(mark-\d+) \[API_TOKEN\]$/gm)].find(
      ([, mark]) => !this.store.db.value("SELECT 1 FROM outlived WHERE text LIKE ?", `${mark} %`),
    );
    if (redacted) throw new Error(`a provider was given a redacted prompt: ${redacted[1]}`);
    for (const [mark] of text.matchAll(/^mark-\d+/gm)) {
      const models = [...(this.models.get(mark) ?? []), model];
      this.models.set(mark, models);
      this.given.set(mark, Math.max(this.given.get(mark) ?? 0, models.filter((one) => one === model).length));
    }
  }

  /** What a provider was sent and never acknowledged may still have reached the model. */
  dropRunner(runner: Runner) {
    for (const message of [...runner.taken.splice(0), ...runner.unacknowledged.splice(0)])
      this.noteGiven(message, runner.model);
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
