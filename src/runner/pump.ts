import { isInPersonsHands } from "../agents/panes/placement.js";
import { redact } from "../agents/redaction.js";
import { spentBudget } from "../agents/turns/budgets.js";
import { interruptedFailure, lostFailure } from "../agents/turns/failures.js";
import { restartTurn } from "../agents/turns/pause.js";
import { releaseTurn, settleTurn } from "../agents/turns/settle.js";
import { surveyWorktree } from "../agents/worktrees/survey.js";
import { toFailure } from "../contract/errors.js";
import { listen } from "../os/bell.js";
import { Channel } from "../os/channel.js";
import { Countdown } from "../os/countdown.js";
import type { Ending, Launch, Session, SessionEvent } from "../providers/session.js";
import type { Claim, Rows } from "./claim.js";
import { deadlinesOf } from "./deadlines.js";
import { Feeder } from "./feeder.js";
import { checkGuards } from "./guards/index.js";
import { Recorder, type TurnEvent } from "./recorder.js";
import { conclude } from "./rules/index.js";
import type { Conclusion } from "./rules/rule.js";
import { Vigil } from "./vigil.js";

/** The net under the bell. */
const LOOK_MS = 1000;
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
  private readonly signals = new Channel<Signal>();
  private readonly feeder: Feeder;
  private readonly recorder: Recorder;
  private readonly unrecorded: TurnEvent[] = [];
  private readonly vigil = new Vigil();
  private readonly countdown = new Countdown();
  private readonly openedAt = Date.now();
  private timer: NodeJS.Timeout | undefined;
  private nextLook: NodeJS.Immediate | undefined;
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
    if (signal.type === "concluded") this.claim.write(signal.conclusion);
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
    if (events.length === 0) return;
    this.claim.write((tx, { agent }) => {
      for (const [index, redacted] of redact(tx, agent.id, events).value.entries()) {
        // `blockTurn` redacts a question itself, and keeps the original for the answer.
        const event = events[index]?.type === "blocked" ? events[index] : redacted;
        if (!this.claim.held) return;
        const rows = this.claim.read();
        const error = this.recorder.record(tx, rows, event) ?? checkGuards(tx, rows, event);
        if (error) settleTurn(tx, rows.turn, { status: "failed", error });
      }
    });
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
    this.limitAwaiting();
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
    if (passed) this.claim.write(passed.act);
    return Math.min(LOOK_MS, ...deadlines.map(({ at }) => this.countdown.until(at)));
  }

  private limitAwaiting(): void {
    const since = this.vigil.awaitingSince;
    if (since === null || this.countdown.until(since + this.claim.runtime.config.background_wait) > 0) return;
    this.vigil.stopAwaiting();
    this.session.stopAwaiting?.();
  }

  /** Others spend from its budgets too, and by its next event the provider may have made another request. */
  private stopIfUnaffordable({ agent }: Rows): void {
    const error = spentBudget(this.claim.runtime, agent);
    if (error) this.claim.write((tx, { turn }) => settleTurn(tx, turn, { status: "failed", error }));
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
      return void this.claim.write(this.stopped(ending.silent ? "unknown" : "interrupted"));
    }
    if (ending.status === "failed" && ending.failure.code === "agent_lost") {
      const { message } = ending.failure;
      this.claim.write((tx, { agent, turn }) =>
        settleTurn(tx, turn, { status: "lost", error: lostFailure(agent, message) }),
      );
      return;
    }
    // The provider finished before it heard the interrupt, so its own ending stands.
    this.stopping = null;
    conclude(ending, { ...this.claim.read(), launch: this.launch, home: this.claim.runtime.home })
      .finally(() => surveyWorktree(this.claim.runtime, this.claim.read().agent))
      .catch(
        (thrown: unknown): Conclusion =>
          (tx, { turn }) =>
            settleTurn(tx, turn, { status: "failed", error: toFailure(thrown) }),
      )
      .then((conclusion) => this.signals.push({ type: "concluded", conclusion }));
  }
}
