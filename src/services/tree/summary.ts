import { type Entry, PHASES, type Phase } from "./entries.js";
import { dollars } from "./format.js";
import type { Line } from "./line.js";

/** Counts the agents, such as "◆ 2 need input  ● 5 working". */
export function tally(entries: Entry[]): Line {
  const agents = entries.filter(({ kind }) => kind === "agent");
  return (Object.keys(PHASES) as Phase[]).flatMap((phase): Line => {
    const count = agents.filter((agent) => agent.phase === phase).length;
    const words = phase !== "blocked" ? phase : count === 1 ? "needs input" : "need input";
    return count === 0 ? [] : [[`${PHASES[phase].mark} ${count} ${words}`, PHASES[phase].style], ["  "]];
  });
}

/** What the agents have cost, with a + if some provider doesn't say. Empty if none does. */
export function totalCost(entries: Entry[]): string {
  const agents = entries.filter(({ kind, phase }) => kind === "agent" && phase !== "queued");
  const known = entries.flatMap(({ kind, costUsd }) => (kind === "agent" ? (costUsd ?? []) : []));
  if (known.length === 0) return "";
  return dollars(known.reduce((sum, usd) => sum + usd)) + (agents.some(({ costUsd }) => costUsd === null) ? "+" : "");
}
