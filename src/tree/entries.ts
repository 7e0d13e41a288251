import type { Activity, Agent } from "../contract/agent.js";
import type { Blocked } from "../contract/blocked.js";
import type { Tree } from "../contract/tree.js";
import type { AgentStatus, ExitReason } from "../contract/vocabulary.js";
import type { Style } from "./line.js";

/** What the statuses come down to, for someone who glances at them. In the order of their claim on attention. */
export const PHASES = {
  blocked: { mark: "◆", style: "yellow" },
  failed: { mark: "✗", style: "red" },
  working: { mark: "●", style: "green" },
  queued: { mark: "◌", style: "blue" },
  idle: { mark: "○", style: "cyan" },
  ended: { mark: "·", style: "dim" },
} satisfies Record<string, { mark: string; style: Style }>;
export type Phase = keyof typeof PHASES;

/** Anything that has a row in the tree. */
export interface Entry {
  kind: "agent";
  id: string;
  path: string;
  parent: { id: string; path: string } | null;
  live: boolean;
  status: string;
  phase: Phase;
  provider: string;
  /** What it is doing or asking right now. */
  activity: string | null;
  /** What it is for. */
  task: string | null;
  createdAt: number;
  costUsd: number | null;
}

const AGENT_PHASES: Record<AgentStatus | ExitReason, Phase> = {
  queued: "queued",
  starting: "working",
  working: "working",
  blocked: "blocked",
  idle: "idle",
  parked: "idle",
  ended: "ended",
  completed: "ended",
  reaped: "ended",
  killed: "ended",
  lost: "failed",
  failed: "failed",
  timeout: "failed",
};

export function entriesOf(tree: Tree): Entry[] {
  const asked = new Map(tree.needs_input.map(({ id, blocked }) => [id, blocked]));
  return tree.agents.map((agent) => agentEntry(agent, asked.get(agent.id)));
}

function agentEntry(agent: Agent, blocked: Blocked | undefined): Entry {
  const { id, path, parent_id, parent_path, provider } = agent;
  const status = agent.exit_reason ?? agent.status;
  return {
    kind: "agent",
    id,
    path,
    parent: parent_id === null || parent_path === null ? null : { id: parent_id, path: parent_path },
    live: agent.ended_at === null,
    status,
    phase: AGENT_PHASES[status],
    provider,
    activity: blocked?.message ?? (agent.activity && inWords(agent.activity)),
    task: agent.label ?? agent.task,
    createdAt: Date.parse(agent.created_at ?? ""),
    costUsd: agent.usage.cost_usd,
  };
}

function inWords({ kind, detail }: Activity): string | null {
  switch (kind) {
    case "tool":
      return detail;
    case "waiting":
      return `waiting for ${detail}`;
    case "waiting_for_person":
      return "waiting for a person to detach";
    case "waiting_for_slot":
      return "waiting for a slot";
    case "waiting_for_limit":
      return `usage limit until ${detail}`;
    case "starting":
      return null;
    default:
      return kind;
  }
}
