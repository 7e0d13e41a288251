import { toFailure } from "../../contract/errors.js";
import type { Ending, SessionEvent } from "../../contract/session.js";
import type { Permissions } from "../../contract/vocabulary.js";
import { deadlinesOf } from "../../core/attempts/deadlines.js";
import type { AttemptEnd } from "../../core/attempts/end.js";
import { inputsToFeed, isApproved } from "../../core/attempts/feed.js";
import { keepsProcesses } from "../../core/attempts/leftovers.js";
import { initialProgress, type Progress } from "../../core/attempts/progress.js";
import type { TurnEvent } from "../../core/attempts/record.js";
import { spentBudget } from "../../core/limits/budgets.js";
import { can } from "../../core/rights/support.js";
import type { AgentAndTurn } from "../../core/transaction/tx.js";
import { unheardInterrupts } from "../../core/turns/interrupt.js";
import { listen } from "../../os/locks/bell.js";
import { AsyncQueue } from "../../os/streams/async-queue.js";
import { Countdown } from "../../os/time.js";
import type { Launch, Session } from "../../providers/shared/session.js";
import { DeltaPublisher, type Reporter } from "../../services/deltas/publisher.js";
import { dispatch } from "../../services/runtime/dispatch.js";
import { recordWorktreeStatus } from "../../services/worktrees/git.js";
import { ActivityMonitor } from "./activity.js";
import { checkAnswer } from "./check-answer.js";
import type { Claim } from "./claim.js";

/** How often it looks at the store when the bell doesn't ring. */
const LOOK_MS = 1000;
/** A longer time between two looks means that the runner itself stood still. */
const HELD_UP_MS = 3000;
const CATCH_UP_MS = 1000;
/** How long a provider gets to acknowledge an interrupt. */
const INTERRUPT_MS = 3000;
/** The most events in one transaction, so that a flood doesn't keep others from the store. */
const BATCH = 50;
/** These are recorded at once, since what the runner does next depends on what follows from them. */
const MILESTONES: TurnEvent["type"][] = ["delivered", "undelivered", "usage", "blocked", "unblocked"];

type Signal =
  Exclude<SessionEvent, { type: "alive" | "busy" }> | { type: "look" } | { type: "checked"; end: AttemptEnd };

/** Reports a session's events to the core, and gives the session its inputs, until the attempt is released. */
export class SessionLoop {
  /** Everything that happens passes through here, so that it is handled one thing at a time. */
  private readonly signals = new AsyncQueue<Signal>();
  private readonly unrecorded: TurnEvent[] = [];
  private readonly activity = new ActivityMonitor();
  private readonly countdown = new Countdown();
  /** Null if the provider gives no deltas on this host. */
  private readonly deltas: DeltaPublisher | null;
  private progress: Progress;
  private openedAt = Date.now();
  private timer: NodeJS.Timeout | undefined;
  private nextLook: NodeJS.Immediate | undefined;
  private lookedAt = Date.now();
  private caughtUpAt = 0;
  private ended = false;
  private stopping: { by: number; toRestart: boolean } | null = null;
  /** What the provider has. Null while it is being told of a change. */
  private permissions: Permissions | null;

  constructor(
    private readonly claim: Claim,
    private readonly session: Session,
    private readonly launch: Launch,
  ) {
    const { runtime, attempt } = claim;
    const rows = claim.read();
    this.progress = initialProgress(attempt.id, rows, session.paced ?? false);
    const reporter: Reporter = {
      record: () => {
        this.record();
        return claim.valid;
      },
      notice: (message) => this.unrecorded.push({ type: "notice", message }),
    };
    this.deltas = can(runtime, rows.agent, "deltas") ? new DeltaPublisher(runtime, attempt, reporter) : null;
    this.permissions = launch.permissions;
  }

  async run(): Promise<void> {
    const lookSoon = (): void => this.lookSoon();
    const unlisten = listen(this.claim.runtime.home.runnerBell, lookSoon);
    void this.forwardEvents();
    void this.claim.changes.snapshotTaken.then(lookSoon);
    lookSoon();
    try {
      for await (const signal of this.signals) {
        if (signal.type === "delta") this.deltas?.add(signal);
        else if (signal.type === "look") {
          this.deltas?.findListeners();
          // What a quick provider says while its prompt is held back is logged after that, so the order is always the same.
          if (this.session.paced || this.progress.prompted) this.record();
          clearTimeout(this.timer);
          if (this.claim.valid) this.timer = setTimeout(lookSoon, this.look());
        } else {
          this.handle(signal);
          lookSoon();
        }
        if (!this.claim.valid) return;
      }
    } finally {
      unlisten();
      this.deltas?.[Symbol.dispose]();
      clearTimeout(this.timer);
    }
  }

  /** Looks once all that the session has emitted is handled, since a message fed to it after its `ended` would be lost. */
  private lookSoon(): void {
    this.nextLook ??= setImmediate(() => {
      this.nextLook = undefined;
      this.signals.push({ type: "look" });
    });
  }

  private async forwardEvents(): Promise<void> {
    for await (const event of this.session.events) {
      this.activity.see(event);
      if (event.type === "tool_call") this.claim.processes.noteToolCall();
      if (event.type !== "alive" && event.type !== "busy") this.signals.push(event);
    }
  }

  private handle(signal: Exclude<Signal, { type: "look" | "delta" }>): void {
    if (signal.type === "checked") this.claim.end(signal.end);
    else if (signal.type === "ended") {
      this.record();
      if (this.claim.valid) this.onSessionEnded(signal.ending);
    } else if (signal.type === "blocked" && this.stopping) {
      // The interrupt that is on its way withdraws the request.
    } else if (signal.type === "blocked" && isApproved(this.progress, signal.blocked)) {
      this.progress = { ...this.progress, approved: null };
      this.session.answer({ kind: "permission", allow: true, reason: null });
    } else {
      if (signal.type === "message") this.deltas?.end(signal.text);
      this.unrecorded.push(signal);
      if (MILESTONES.includes(signal.type) || this.unrecorded.length >= BATCH) this.record();
    }
  }

  /** Events come in bursts and each commit wakes every waiter, so they are recorded together. */
  private record(): void {
    const events = this.unrecorded.splice(0);
    if (events.length === 0) return;
    const { progress, stop } = dispatch(this.claim.runtime, {
      type: "ProviderReported",
      progress: this.progress,
      events,
    });
    this.progress = progress;
    if (stop) this.claim.fail(stop);
  }

  /** Acts on what the store and the clock say, and returns how soon to look again. */
  private look(): number {
    const { runtime, attempt, changes } = this.claim;
    const rows = this.claim.read();
    const { agent, turn } = rows;
    if (unheardInterrupts(runtime.store, turn).length > 0) {
      dispatch(runtime, { type: "InterruptHeard", attemptId: attempt.id });
      this.stop(false);
    }
    // While its answer is being checked the provider does nothing, and a retry is a new attempt.
    if (this.ended) this.reportPermissionsApplied(agent.settings.permissions);
    else if (!this.stopping) {
      if (changes.beginIfAllowed(agent.settings.permissions)) void changes.snapshotTaken.then(() => this.lookSoon());
      // Other agents can use up a shared budget, and the provider may make another request before its next event.
      const spent = turn.status === "running" && spentBudget(runtime, agent);
      if (spent) this.claim.fail(spent);
      else if (changes.isSnapshotting) this.openedAt = Date.now();
      else if (inputsToFeed(runtime.store, turn, this.progress).length > 0) this.feed();
      if (this.progress.delivered && !changes.isSnapshotting) void this.applyPermissions(agent.settings.permissions);
    }
    return this.wasHeldUp() ? CATCH_UP_MS : this.checkClock(rows);
  }

  private feed(): void {
    const { progress, answer, message } = dispatch(this.claim.runtime, {
      type: "InputsWanted",
      progress: this.progress,
    });
    this.progress = progress;
    this.record();
    if (!this.claim.valid) return;
    if (answer) this.session.answer(answer);
    if (message) this.session.send(message);
  }

  /** Reports a deadline that has passed, and returns the time to the next. */
  private checkClock(rows: AgentAndTurn): number {
    const { activity, countdown, progress, stopping } = this;
    const { runtime } = this.claim;
    // A background command that is to be kept, such as a dev server, is not waited for.
    const backgroundMs = keepsProcesses(rows.agent) ? 0 : runtime.config.background_wait;
    if (activity.awaitingSince !== null && countdown.until(activity.awaitingSince + backgroundMs) <= 0) {
      activity.stopAwaiting();
      this.session.stopAwaiting?.();
    }
    if (rows.turn.status !== "running") activity.restart();
    // A provider may say nothing until it has the prompt, which waits for the snapshot.
    const isStarting = progress.sessionId === null && !this.session.paced && !this.claim.changes.isSnapshotting;
    const deadlines = deadlinesOf(runtime, rows, {
      startingSince: isStarting ? this.openedAt : null,
      silentSince: this.ended || !progress.prompted ? null : activity.silentSince,
    });
    const passed = deadlines.find(({ at }) => countdown.until(at) <= 0);
    const toStop = stopping ? countdown.until(this.ended ? 0 : stopping.by) : LOOK_MS;
    if (passed) this.claim.end({ type: "DeadlinePassed", deadline: passed.name });
    else if (toStop <= 0) this.reportStopped(false);
    return Math.min(LOOK_MS, toStop, ...deadlines.map(({ at }) => countdown.until(at)));
  }

  /** After a locked store or a suspend, the provider may have finished in time, and its words be waiting to be read. */
  private wasHeldUp(): boolean {
    const now = performance.now();
    if (Math.abs(Date.now() - this.lookedAt) > HELD_UP_MS) {
      this.caughtUpAt = now + CATCH_UP_MS;
      this.openedAt = Date.now();
      this.activity.restart();
    }
    this.lookedAt = Date.now();
    return now < this.caughtUpAt;
  }

  /** Gives the provider the agent's permissions. One that can't change them while it runs is restarted. */
  private async applyPermissions(permissions: Permissions): Promise<void> {
    if (this.permissions === null) return;
    if (permissions === this.permissions) return this.reportPermissionsApplied(permissions);
    this.permissions = null;
    if (await this.session.setPermissions?.(permissions)) this.permissions = permissions;
    else if (!this.ended && !this.stopping) this.stop(true);
    this.lookSoon();
  }

  private reportPermissionsApplied(permissions: Permissions): void {
    const { runtime, attempt } = this.claim;
    if (runtime.store.attempts.find(attempt.id)?.outdated)
      dispatch(runtime, { type: "PermissionsApplied", attemptId: attempt.id, permissions });
  }

  private stop(toRestart: boolean): void {
    if (!this.ended && !this.stopping) this.session.interrupt();
    this.stopping = { by: Date.now() + INTERRUPT_MS, toRestart };
  }

  private reportStopped(acknowledged: boolean): void {
    this.claim.end({ type: "ProviderStopped", toRestart: this.stopping?.toRestart ?? false, acknowledged });
  }

  private onSessionEnded(ending: Ending): void {
    this.ended = true;
    if (ending.status === "interrupted") this.reportStopped(!ending.silent);
    else if (ending.status === "failed" && ending.failure.code === "agent_lost")
      this.claim.end({ type: "ProviderFailed", ...ending });
    else this.checkAndMeasure(ending);
  }

  private checkAndMeasure(ending: Exclude<Ending, { status: "interrupted" }>): void {
    // The provider finished before it heard the interrupt, so its own ending stands.
    this.stopping = null;
    const { runtime, processes, changes } = this.claim;
    const failed = (thrown: unknown): AttemptEnd => ({ type: "AttemptFailed", error: toFailure(thrown) });
    processes
      .detachTools()
      .then(() => this.translate(ending))
      .catch(failed)
      .then(async (end) => {
        const [measured] = await Promise.all([
          changes.measure(),
          recordWorktreeStatus(runtime, this.claim.read().agent),
        ]);
        return { ...end, measured };
      })
      .catch(failed)
      .then((end) => this.signals.push({ type: "checked", end }));
  }

  /** It may take a while, since the caller's check runs here. */
  private async translate(ending: Exclude<Ending, { status: "interrupted" }>): Promise<AttemptEnd> {
    if (ending.status === "failed") return { type: "ProviderFailed", ...ending };
    if (ending.status === "blocked") return { type: "ProviderBlocked", ...ending };
    const verdict = await checkAnswer(this.claim.runtime.store, this.claim.read().turn, this.launch, ending.text);
    return { type: "ProviderAnswered", text: ending.text, verdict };
  }
}
