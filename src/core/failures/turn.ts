import { errorOf, type Failure, failure, type OrcrError } from "../../contract/errors.js";
import type { Blocked } from "../../contract/session.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";

// The failures of a turn that orcr itself decides on, and how to go on.

export function recoverHint({ path }: { path: string }): string {
  return `To go on from its half-done work: orcr agent resume /${path} --recover PROMPT`;
}

export function answerCommand({ path }: { path: string }, { kind }: Blocked): string {
  return `orcr agent answer /${path} ${kind === "permission" ? "--allow" : "ANSWER"}`;
}

export function answerHint(agent: { path: string }, blocked: Blocked): string {
  return `Reply with: ${answerCommand(agent, blocked)}${blocked.kind === "permission" ? " (or --deny)" : ""}`;
}

export function killedFailure(agent: { path: string }, why: string): Failure {
  return failure("agent_stopped", `${agent.path} was killed${why}.`, { hint: recoverHint(agent) });
}

export function interruptedFailure({ path }: AgentRow): Failure {
  return failure("agent_stopped", `The turn of ${path} was interrupted.`, {
    hint: `Any messages that waited start its next turn. Once it is idle, go on with: orcr agent resume /${path} PROMPT`,
  });
}

export function lostFailure(agent: AgentRow, what: string): Failure {
  return failure("agent_lost", `${what}, so how the turn of ${agent.path} ended is unknown.`, {
    hint: recoverHint(agent),
  });
}

export function timeoutFailure(agent: AgentRow, { options }: TurnRow): Failure {
  return failure(
    "timeout",
    `The turn of ${agent.path} ran past its timeout of ${options.timeout_ms} ms and was ended.`,
    {
      hint: `${recoverHint(agent)} --timeout LONGER`,
      details: { of: "turn", timeout_ms: options.timeout_ms },
    },
  );
}

export function stallFailure(agent: AgentRow, timeout_ms: number): Failure {
  return failure("timeout", `The model of ${agent.path} gave no sign of life for ${timeout_ms} ms.`, {
    hint: `${recoverHint(agent)}. If the model is that slow, raise stall_timeout in config.`,
    retryable: true,
    details: { of: "stall", timeout_ms },
  });
}

export function startTimeoutFailure({ provider, settings }: AgentRow, start_timeout_ms: number): Failure {
  return failure("agent_failed", `${provider} did not open a session within ${start_timeout_ms} ms.`, {
    hint: `Run ${settings.command[0]} by hand to see what it waits for, or raise start_timeout in config.`,
    details: { start_timeout_ms },
  });
}

function forkWith(flag: string): string {
  return `An agent keeps its limits. To go on with more: orcr agent fork AGENT ${flag} N PROMPT`;
}

const LIMIT_HINTS = {
  max_tokens: forkWith("--max-tokens"),
  max_iterations: forkWith("--max-iterations"),
  max_agents: "To go on with more: orcr workflow resume RUN --max-agents N",
  max_depth: "Do the work without delegating, or raise it: orcr config set max_depth N",
  max_descendants: "Start fewer agents, or raise it: orcr config set max_descendants N",
  answer_bytes: "Have the agent write so long a text to a file.",
  work_items: "Delete finished items with: orcr work rm ID",
};

type Limit = keyof typeof LIMIT_HINTS;

export function limitFailure(limit: Limit, max: number, used: number): Failure {
  return failure("limit_exceeded", `The limit ${limit} of ${max} was reached.`, {
    hint: LIMIT_HINTS[limit],
    details: { limit, max, used },
  });
}

export function overLimit(limit: Limit, max: number): OrcrError {
  return errorOf(limitFailure(limit, max, max));
}
