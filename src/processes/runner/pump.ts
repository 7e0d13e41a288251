import { toFailure } from "../../contract/errors.js";
import type { Ending, SessionEvent } from "../../contract/session.js";
import { deadlinesOf } from "../../core/attempts/deadlines.js";
import { Feeder } from "../../core/attempts/feed.js";
import { Recorder, type TurnEvent } from "../../core/attempts/record.js";
import { spentBudget } from "../../core/limits/budgets.js";
import { interruptedFailure, lostFailure } from "../../core/transaction/failures.js";
import { restartTurn } from "../../core/turns/pause.js";
import { isInPersonsHands } from "../../core/turns/placement.js";
import { releaseTurn, settleTurn } from "../../core/turns/settle.js";
import { AsyncQueue } from "../../os/async-queue.js";
import { listen } from "../../os/bell.js";
import { Countdown } from "../../os/countdown.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import { keepsProcesses } from "../../services/cleanup/leftovers.js";
import { surveyWorktree } from "../../services/worktrees/survey.js";
import { Vigil } from "./activity.js";
import type { Claim, Conclusion, Rows } from "./claim.js";
import { conclude } from "./rules/index.js";

/** The net under the bell. */
const LOOK_MS = 1000;
/** A longer time between two looks means that the runner itself stood still. */
const HELD_UP_MS = 3000;
const CATCH_UP_MS = 1000;
/** How long a provider gets to acknowledge an interrupt. */
const INTERRUPT_MS = 3000;

/** The most events in one transaction, so that a flood doesn't keep others from the store. */
const BATCH = 50;
/** These commit before any later event is looked at, which must find their consequences drawn and can't undo them. */
const MILESTONES: TurnEvent["type"][] = ["delivered", "undelivered", "usage", "blocked", "unblocked"];

const MODE_PROMPT = "Your permissions were changed, which interrupted you. Go on from where you were.";

type Signal =
  Exclude<SessionEvent, { type: "alive" | "busy" }> | { type: "look" } | { type: "concluded"; conclusion: Conclusion };

/** Moves a session's events into the store, and the store's inputs into the session, until the claim is gone. */
export class Pump {
  /** Everything that happens passes through here, so that it is handled one thing at a time. */
  private readonly signals = new AsyncQueue<Signal>();
  private readonly feeder: Feeder;
  private readonly recorder: Recorder;
  private readonly unrecorded: TurnEvent[] = [];
  private readonly vigil = new Vigil();
  private readonly countdown = new Countdown();
  private openedAt = Date.now();
  private timer: NodeJS.Timeout | undefined;
  private nextLook: NodeJS.Immediate | undefined;
  private lookedAt = Date.now();
  private caughtUpAt = 0;
  private ended = false;
  private stopping: { by: number; to: "interrupt" | "restart" } | null = null;
  /** What the provider has. Null while it is being told of a change. */
  private permissions: Launch["permissions"] | null;

  constructor(
    private readonly claim: Claim,
    private readonly session: Session,
    private readonly launch: Launch,
  ) {
    this.feeder = new Feeder(claim, session, launch);
    this.recorder = new Recorder(claim, launch, this.feeder);
    this.permissions = launch.permissions;
  }

  async run(): Promise<void> {
    const poke = (): void => this.poke();
    const unlisten = listen(this.claim.runtime.home.runnerBell, poke);
    void this.forwardEvents();
    poke();
    try {
      for await (const signal of this.signals) {
        if (signal.type === "look") {
          this.record();
          clearTimeout(this.timer);
          if (this.claim.held) this.timer = setTimeout(poke, this.look());
        } else {
          this.handle(signal);
          poke();
        }
        if (!this.claim.held) return;
      }
    } finally {
      unlisten();
      clearTimeout(this.timer);
    }
  }

  /** Looks once all that the session has emitted is handled: a message fed to it after its `ended` would be lost. */
  private poke(): void {
    this.nextLook ??= setImmediate(() => {
      this.nextLook = undefined;
      this.signals.push({ type: "look" });
    });
  }

  private async forwardEvents(): Promise<void> {
    for await (const event of this.session.events) {
      this.vigil.see(event);
      if (event.type !== "alive" && event.type !== "busy") this.signals.push(event);
    }
  }

  private handle(signal: Exclude<Signal, { type: "look" }>): void {
    if (signal.type === "concluded") this.claim.conclude(signal.conclusion);
    else if (signal.type === "ended") {
      this.record();
      if (this.claim.held) this.end(signal.ending);
    } else if (signal.type !== "blocked" || !(this.stopping || this.feeder.approveAgain(signal.blocked))) {
      this.unrecorded.push(signal);
      if (MILESTONES.includes(signal.type) || this.unrecorded.length === BATCH) this.record();
    }
  }

  /** Events come in bursts, and each commit wakes every waiter. */
  private record(): void {
    const events = this.unrecorded.splice(0);
    const error = events.length > 0 && this.recorder.recordAll(events);
    if (error) this.claim.fail(error);
  }

  /** Acts on what the store and the clock say, and returns how soon to look again. */
  private look(): number {
    const rows = this.claim.read();
    if (this.feeder.takeInterrupt(rows.turn)) this.stop("interrupt");
    // While its answer is being checked the provider does nothing, and a retry is a new attempt.
    if (this.ended) this.claim.confirm(rows.agent.settings.permissions);
    else if (!this.stopping) {
      if (rows.turn.status === "running") this.stopIfUnaffordable(rows);
      this.feeder.feed(rows);
      if (this.feeder.delivered) void this.follow(rows.agent.settings.permissions);
    }
    if (this.wasHeldUp()) return CATCH_UP_MS;
    this.limitAwaiting(rows);
    const starting = this.recorder.sessionId === null && !this.session.paced;
    if (rows.turn.status !== "running") this.vigil.restart();
    const silentSince = this.ended || !this.feeder.prompted ? null : this.vigil.silentSince;
    const { runtime } = this.claim;
    // Letting go of a question closes its pane, where a person may be about to answer it.
    const kept = rows.turn.status === "blocked" && isInPersonsHands(runtime, rows.agent.id);
    const deadlines = kept
      ? []
      : deadlinesOf(runtime.config, rows, { startingSince: starting ? this.openedAt : null, silentSince });
    if (this.stopping) deadlines.push({ at: this.ended ? 0 : this.stopping.by, act: this.stopped("unknown") });
    const passed = deadlines.find(({ at }) => this.countdown.until(at) <= 0);
    if (passed) this.claim.conclude(passed.act);
    return Math.min(LOOK_MS, ...deadlines.map(({ at }) => this.countdown.until(at)));
  }

  /** After a locked store or a suspend, the provider may have finished in time, and its words be waiting to be read. */
  private wasHeldUp(): boolean {
    const now = performance.now();
    if (Math.abs(Date.now() - this.lookedAt) > HELD_UP_MS) {
      this.caughtUpAt = now + CATCH_UP_MS;
      this.openedAt = Date.now();
      this.vigil.restart();
    }
    this.lookedAt = Date.now();
    return now < this.caughtUpAt;
  }

  /** A command that is to be kept, such as a dev server, is not waited for. */
  private limitAwaiting({ agent }: Rows): void {
    const since = this.vigil.awaitingSince;
    const waitMs = keepsProcesses(agent) ? 0 : this.claim.runtime.config.background_wait;
    if (since === null || this.countdown.until(since + waitMs) > 0) return;
    this.vigil.stopAwaiting();
    this.session.stopAwaiting?.();
  }

  /** Others spend from its budgets too, and by its next event the provider may have made another request. */
  private stopIfUnaffordable({ agent }: Rows): void {
    const error = spentBudget(this.claim.runtime, agent);
    if (error) this.claim.fail(error);
  }

  private async follow(permissions: Launch["permissions"]): Promise<void> {
    if (this.permissions === null) return;
    if (permissions === this.permissions) return this.claim.confirm(permissions);
    this.permissions = null;
    if (await this.session.setPermissions?.(permissions)) this.permissions = permissions;
    else this.stop("restart");
    this.poke();
  }

  private stop(to: "interrupt" | "restart"): void {
    if (to === "restart" && (this.ended || this.stopping)) return;
    if (!this.ended && !this.stopping) this.session.interrupt();
    this.stopping = { by: Date.now() + INTERRUPT_MS, to };
  }

  private stopped(native_status: "interrupted" | "unknown"): Conclusion {
    return (tx, { agent, turn }) => {
      if (this.stopping?.to !== "restart") {
        settleTurn(tx, turn, { status: "interrupted", error: interruptedFailure(agent), native_status });
      } else if (turn.status === "running") restartTurn(tx, turn, MODE_PROMPT);
      // The answer to its question will start the next attempt.
      else releaseTurn(tx, turn);
    };
  }

  private end(ending: Ending): void {
    this.ended = true;
    if (ending.status === "interrupted") {
      this.claim.conclude(this.stopped(ending.silent ? "unknown" : "interrupted"));
      return;
    }
    if (ending.status === "failed" && ending.failure.code === "agent_lost") {
      const { message } = ending.failure;
      this.claim.conclude((tx, { agent, turn }) =>
        settleTurn(tx, turn, { status: "lost", error: lostFailure(agent, message) }),
      );
      return;
    }
    // The provider finished before it heard the interrupt, so its own ending stands.
    this.stopping = null;
    this.claim.processes
      .cutLoose()
      .then(() => conclude(ending, { ...this.claim.read(), launch: this.launch, home: this.claim.runtime.home }))
      .finally(() => surveyWorktree(this.claim.runtime, this.claim.read().agent))
      .catch(
        (thrown: unknown): Conclusion =>
          (tx, { turn }) =>
            settleTurn(tx, turn, { status: "failed", error: toFailure(thrown) }),
      )
      .then((conclusion) => this.signals.push({ type: "concluded", conclusion }));
  }
}
