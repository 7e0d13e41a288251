import { reviewPane } from "../../core/attempts/panes.js";
import { nextAdmission } from "../../core/scheduling/admission.js";
import { collectGarbage } from "../../core/scheduling/gc.js";
import { abandonTeam } from "../../core/scheduling/teams.js";
import { interruptedFailure, lostFailure, timeoutFailure } from "../../core/transaction/failures.js";
import type { Tx } from "../../core/transaction/tx.js";
import { closeAttempt, runnerRole } from "../../core/turns/attempts.js";
import { releaseTurn, settleTurn } from "../../core/turns/settle.js";
import { isLocked, wasTouchedWithin } from "../../os/lock.js";
import { releasePlaceholders } from "../../os/placeholders.js";
import { killRole } from "../../os/process-family.js";
import type { AttemptRow } from "../../store/attempts.js";
import type { InputRow } from "../../store/inputs.js";
import type { Store } from "../../store/store.js";
import type { TurnRow } from "../../store/turns.js";
import { Processes } from "../cleanup/attempt-processes.js";
import { stopKept } from "../cleanup/leftovers.js";
import { tendPanes } from "../panes/due.js";
import { keepAlarm } from "../runtime/alarm.js";
import { transition } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";
import { endWait } from "../waits/open-wait.js";
import { releaseDeadAttachments } from "./attachments.js";
import { crashedAtStart, withCrashFile } from "./workers.js";

/** How long a runner may take to claim its attempt, times the launches so far, before another is started. */
const LAUNCH_MS = 4000;
const MAX_LAUNCHES = 5;
/** How long a runner may overstay before it is taken to be stuck. */
const OVERSTAY_MS = 5000;

/** Repairs what crashes have left, and acts on what is due. When all is well it only reads. */
export async function sweep(runtime: Runtime): Promise<void> {
  if (runtime.sandboxed) return;
  const { store, home } = runtime;
  await Promise.all(store.attempts.open().map((attempt) => checkAttempt(runtime, attempt)));
  const isDead = (lock: string): boolean => !isLocked(home.lockFile(lock));
  for (const id of store.waits.ids().filter(isDead)) endWait(runtime, id);
  for (const lock of store.teams.locks().filter(isDead)) transition(runtime, (tx) => abandonTeam(tx, lock));
  const now = Date.now();
  const due = store.agents.dueForCollection(now, 1).length > 0 || nextAdmission(store, runtime.config.max_live, now);
  if (due) transition(runtime, collectGarbage);
  else keepAlarm(runtime);
  await Promise.all([releaseDeadAttachments(runtime), tendPanes(runtime)]);
  await stopKept(runtime);
}

async function checkAttempt(runtime: Runtime, attempt: AttemptRow): Promise<void> {
  const now = Date.now();
  if (attempt.pid === null) {
    const late = Math.abs(now - attempt.launched_at) > LAUNCH_MS * attempt.launches;
    const crashed = crashedAtStart(runtime.home, attempt.id, runnerRole(attempt.id));
    if (late || crashed) transition(runtime, (tx) => relaunch(tx, attempt, crashed));
    return;
  }
  const lockFile = runtime.home.lockFile(attempt.id);
  if (isLocked(lockFile)) {
    // One that is kept from the store may hold an outcome, and touches its lock meanwhile.
    if (now < dueToLeave(runtime.store, attempt) + OVERSTAY_MS || wasTouchedWithin(lockFile, OVERSTAY_MS)) return;
    killRole(attempt.pid, runnerRole(attempt.id));
  }
  const noteProcesses = await new Processes(runtime, attempt, "sweep").stop();
  releasePlaceholders(runtime.home, attempt.id);
  transition(runtime, (tx) => bury(tx, attempt.id, noteProcesses));
}

/** When the runner should have let go: on losing its claim, at its turn's timeout, or on an interrupt. */
function dueToLeave(store: Store, attempt: AttemptRow): number {
  const turn = store.turns.find(attempt.turn_id);
  const times = [attempt.released_at, turn?.deadline_at, turn && unheardInterrupt(store, turn)?.created_at];
  return Math.min(...times.map((time) => time ?? Number.POSITIVE_INFINITY));
}

function unheardInterrupt(store: Store, turn: TurnRow): InputRow | undefined {
  return store.inputs.ofTurn(turn, "pending").find((input) => input.kind === "interrupt");
}

/** The claim is a compare-and-set, so a runner that was only slow does no harm. */
function relaunch(tx: Tx, seen: AttemptRow, crashed: boolean): void {
  const attempt = tx.store.attempts.activeOf(seen.agent_id);
  if (attempt?.id !== seen.id || attempt.pid !== null || attempt.launches !== seen.launches) return;
  if (crashed || attempt.launches >= MAX_LAUNCHES) {
    abandon(tx, attempt, "No runner would start");
  } else {
    tx.store.attempts.update(attempt, { launches: attempt.launches + 1, launched_at: tx.now });
    tx.launches.push(attempt.id);
  }
}

/** Closes the attempt of a runner that is gone. The runner, or another sweep, may have got there first. */
function bury(tx: Tx, id: string, noteProcesses: (tx: Tx) => void): void {
  const attempt = tx.store.attempts.find(id);
  if (!attempt || attempt.closed_at !== null) return;
  if (attempt.released_at === null) abandon(tx, attempt, "Its runner died");
  noteProcesses(tx);
  closeAttempt(tx, attempt);
  reviewPane(tx, attempt.agent_id);
}

function abandon(tx: Tx, attempt: AttemptRow, what: string): void {
  const turn = tx.store.turns.get(attempt.turn_id);
  const agent = tx.store.agents.get(attempt.agent_id);
  // A question needs no process, so a turn that was waiting on one has lost nothing.
  if (turn.status !== "running") releaseTurn(tx, turn);
  else if (turn.deadline_at !== null && turn.deadline_at <= tx.now) {
    settleTurn(tx, turn, { status: "timed_out", error: timeoutFailure(agent, turn) });
  } else if (unheardInterrupt(tx.store, turn)) {
    settleTurn(tx, turn, { status: "interrupted", error: interruptedFailure(agent) });
  } else
    settleTurn(tx, turn, { status: "lost", error: withCrashFile(tx, attempt.id, agent.id, lostFailure(agent, what)) });
}
