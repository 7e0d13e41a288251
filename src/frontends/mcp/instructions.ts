import type { Caller } from "../../core/rights/caller.js";

const USE =
  "orcr starts other coding agents and reports their outcomes. agent_ask starts one and waits for its answer. " +
  "agent_run returns at once, and agent_wait collects. A result is JSON: read ok, then result or error.hint. " +
  "Where a text names a command, use its tool: `orcr agent wait X --fail-blocked` is agent_wait with target and " +
  "failBlocked. A duration is like 90s or 5m.";

/** What the client's model is told of the server, and of who it is itself. */
export function instructionsFor({ agent, known: [, parent] }: Caller): string {
  if (!agent) return USE;
  const identity = `You are the agent /${agent.path}, started by ${parent === undefined ? "main" : `/${parent}`}.`;
  return `${USE} ${identity} A child's result that you don't wait for comes as a message. orcr in a shell may not work.`;
}
