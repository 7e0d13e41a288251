import type { Failure } from "../../../src/contract/errors.js";
import { type Answer, type Blocked, blockedOnQuestions, type Message } from "../../../src/contract/session.js";
import { UNKNOWN_USAGE, type Usage } from "../../../src/contract/usage.js";
import { deadlinesOf } from "../../../src/core/attempts/deadlines.js";
import type { AttemptEnd } from "../../../src/core/attempts/end.js";
import { inputsToFeed } from "../../../src/core/attempts/feed.js";
import { activeRows, initialProgress, type Progress } from "../../../src/core/attempts/progress.js";
import type { TurnEvent } from "../../../src/core/attempts/record.js";
import { unheardInterrupts } from "../../../src/core/turns/interrupt.js";
import type { Measurement } from "../../../src/core/turns/snapshots.js";
import type { Machine } from "./machine.js";

const OPTIONS = ["Postgres", "SQLite"].map((label) => ({ label, description: null }));
export const QUESTION = blockedOnQuestions([{ id: "db", text: "Which database?", options: OPTIONS, multiple: false }]);

/** Says that each of these files has had one line changed. */
export function measurement(...paths: string[]): Measurement {
  const version = (oid: string) => ({ mode: "100644", oid: oid.repeat(40) }) as const;
  return {
    files: paths.map((path) => ({ path, status: "modified", old_path: null, additions: 1, deletions: 1 })),
    edits: paths.map((path) => ({ path, before: version("a"), after: version("b") })),
    prefix: "",
    secrets: [],
  };
}

/** Stands for a runner and its provider. It reports what a test tells it to, in the order that the real runner would. */
export class Runner {
  /** Its agent's id, so that a test can name the agent by its runner. */
  readonly id: string;
  readonly model: string | null;
  progress: Progress;

  readonly answers: Answer[] = [];
  /** The messages that the provider has yet to acknowledge or refuse. */
  readonly unacknowledged: Message[] = [];
  /** Those that it has acknowledged. */
  readonly taken: Message[] = [];
  /** What a look at the files would find. */
  found: Measurement = measurement();
  stopping: { toRestart: boolean } | null = null;
  private heardAt: number;

  constructor(
    private readonly machine: Machine,
    readonly attemptId: string,
  ) {
    const { agents, attempts, turns } = machine.store;
    const { agent_id, turn_id } = attempts.get(attemptId);
    this.id = agent_id;
    this.model = agents.get(agent_id).settings.model;
    this.progress = initialProgress(attemptId, { agent: agents.get(agent_id), turn: turns.get(turn_id) }, false);
    this.heardAt = machine.now;
  }

  /** Null once its attempt has been released. */
  get rows() {
    return activeRows(this.machine.store, this.attemptId);
  }

  /** Acts on the store and the clock: takes an interrupt, is fed, follows a new mode, and reports a deadline. */
  look() {
    const { machine, attemptId, rows } = this;
    if (!rows) return this;
    if (unheardInterrupts(machine.store, rows.turn).length > 0) {
      machine.dispatch({ type: "InterruptHeard", attemptId });
      this.stopping = { toRestart: false };
    }
    if (!this.stopping && inputsToFeed(machine.store, rows.turn, this.progress).length > 0) {
      const { progress, answer, message } = machine.dispatch({ type: "InputsWanted", progress: this.progress });
      this.progress = progress;
      this.heardAt = machine.now;
      if (answer) this.answers.push(answer);
      if (message) this.unacknowledged.push(message);
    }
    if (this.progress.delivered && machine.store.attempts.get(attemptId).outdated)
      this.stopping ??= { toRestart: true };
    if (rows.turn.status !== "running") this.heardAt = machine.now;
    const passed = deadlinesOf(machine, rows, {
      startingSince: this.progress.sessionId === null ? this.heardAt : null,
      silentSince: this.progress.prompted ? this.heardAt : null,
    }).find(({ at }) => at <= machine.now);
    return passed ? this.end({ type: "DeadlinePassed", deadline: passed.name }) : this;
  }

  report(...events: TurnEvent[]) {
    const { progress, stop } = this.machine.dispatch({ type: "ProviderReported", progress: this.progress, events });
    this.progress = progress;
    this.heardAt = this.machine.now;
    return stop ? this.end({ type: "AttemptFailed", error: stop }) : this;
  }

  /** The provider opens its session, if it has yet to, and acknowledges the oldest message. */
  acknowledge() {
    const { sessionId, resumedId } = this.progress;
    if (sessionId === null) this.report({ type: "session", id: resumedId ?? this.machine.newId(), model: "m" });
    const message = this.unacknowledged.shift();
    if (message) this.taken.push(message);
    return this.report({ type: "delivered", messageId: message?.id ?? "typed by a person" });
  }

  /** The provider asks, and waits for the answer. */
  ask(blocked: Blocked = QUESTION) {
    return this.report({ type: "blocked", blocked });
  }

  /** Reports the session's running totals. */
  use(usage: Partial<Usage>, requests = 1) {
    return this.report({ type: "usage", usage: { ...UNKNOWN_USAGE, ...usage }, requests });
  }

  /** The files are measured first if the provider has ended by itself. */
  end(end: AttemptEnd, tools = { running: [], dead: [] }) {
    const hasFinished = ["ProviderAnswered", "ProviderBlocked"].includes(end.type) && this.rows?.turn.changes_due;
    this.machine.dispatch({ measured: hasFinished ? this.found : null, ...end, attemptId: this.attemptId, tools });
    return this;
  }

  complete(text = "done") {
    return this.end({ type: "ProviderAnswered", text, verdict: { output: null } });
  }

  /** The provider answers, and the answer misses its `--schema` or `--check`. */
  reject(rejected = "It is wrong.", text = "a bad answer") {
    return this.end({ type: "ProviderAnswered", text, verdict: { rejected } });
  }

  /** The provider ends its turn with a question, a usage limit or a bad login. */
  block(blocked: Blocked, text: string | null = null) {
    return this.end({ type: "ProviderBlocked", blocked, text });
  }

  fail(failure: Failure) {
    return this.end({ type: "ProviderFailed", failure, reported: true });
  }

  /** The provider acknowledges that it was told to stop. */
  stop() {
    return this.end({ type: "ProviderStopped", toRestart: this.stopping?.toRestart ?? false, acknowledged: true });
  }

  /** Its processes are gone, and it exits. */
  exit({ stopped = [], kept = [], stack = null } = {}) {
    this.machine.dispatch({
      type: "RunnerGone",
      attemptId: this.attemptId,
      stopped,
      kept,
      stack,
      measured: this.found,
    });
    this.machine.locks.delete(this.attemptId);
    return this;
  }

  /** It is killed, and reports nothing. The sweep will find its lock free. */
  die() {
    this.machine.locks.delete(this.attemptId);
  }
}
