import type { Config } from "../../config/defaults.js";
import { failure } from "../../contract/errors.js";
import { Countdown } from "../../os/countdown.js";
import type { Claim, Conclusion, Rows } from "../../processes/runner/claim.js";
import { stallFailure, timeoutFailure } from "../transaction/failures.js";
import { releaseTurn, settleTurn } from "../turns/settle.js";

const WATCH_MS = 100;

interface Deadline {
  at: number;
  act: Conclusion;
}

interface Progress {
  /** Null once the provider has opened its session. */
  startingSince: number | null;
  /** Null unless it is the model that the turn waits for. */
  silentSince: number | null;
}

/** What the clock will do to this attempt. */
export function deadlinesOf(config: Config, { turn }: Rows, { startingSince, silentSince }: Progress): Deadline[] {
  const deadlines: Deadline[] = [];
  if (turn.deadline_at !== null) deadlines.push({ at: turn.deadline_at, act: timeOut });
  if (turn.status === "blocked") deadlines.push({ at: (turn.stopped_at ?? 0) + config.question_hold, act: letGo });
  else if (startingSince !== null) deadlines.push({ at: startingSince + config.start_timeout, act: failStart });
  else if (silentSince !== null) deadlines.push({ at: silentSince + config.stall_timeout, act: stall });
  return deadlines;
}

/** Enforces the turn's timeout while there is no pump yet to do it. */
export function watchTimeout(claim: Claim): Disposable {
  const countdown = new Countdown();
  const look = (): void => {
    const deadline = claim.held ? claim.read().turn.deadline_at : null;
    if (deadline !== null && countdown.until(deadline) <= 0) claim.conclude(timeOut);
  };
  const timer = setInterval(look, WATCH_MS);
  return { [Symbol.dispose]: () => clearInterval(timer) };
}

const timeOut: Conclusion = (tx, { agent, turn }) => {
  settleTurn(tx, turn, { status: "timed_out", error: timeoutFailure(agent, turn) });
};

const stall: Conclusion = (tx, { agent, turn }) => {
  settleTurn(tx, turn, { status: "timed_out", error: stallFailure(agent, tx.config.stall_timeout) });
};

const letGo: Conclusion = (tx, { turn }) => {
  if (turn.status === "blocked") releaseTurn(tx, turn);
};

const failStart: Conclusion = (tx, { agent, turn }) => {
  const { start_timeout } = tx.config;
  const error = failure("agent_failed", `${agent.provider} did not open a session within ${start_timeout} ms.`, {
    hint: `Run ${agent.settings.command[0]} by hand to see what it waits for, or raise start_timeout in config.`,
    details: { start_timeout_ms: start_timeout },
  });
  settleTurn(tx, turn, { status: "failed", error });
};
