import type { Activity, ManagedAgent } from "../../contract/agent.js";
import type { Loop } from "../../contract/loop.js";
import type { Run, RunStatus } from "../../contract/run.js";
import type { Blocked } from "../../contract/session.js";
import { clockTime, commandLine, type LineCounts, plural, type Style } from "../../contract/styled-text.js";
import type { Tree } from "../../contract/tree.js";
import type { AgentStatus, ExitReason } from "../../contract/vocabulary.js";

/** The groups that statuses are shown in, the most urgent first. */
export const PHASES = {
  blocked: { mark: "◆", style: "yellow" },
  limited: { mark: "◇", style: "yellow" },
  failed: { mark: "✗", style: "red" },
  working: { mark: "●", style: "green" },
  queued: { mark: "◌", style: "blue" },
  idle: { mark: "○", style: "cyan" },
  ended: { mark: "·", style: "dim" },
} satisfies Record<string, { mark: string; style: Style }>;
export type Phase = keyof typeof PHASES;

/** Anything that has a row in the tree. */
export interface Entry {
  kind: "agent" | "run" | "loop";
  id: string;
  path: string;
  parent: { id: string; path: string } | null;
  live: boolean;
  status: string;
  phase: Phase;
  /** "run" or "loop" for those kinds. */
  provider: string;
  /** What it is doing or asking right now. */
  activity: string | null;
  /** What it is for. */
  task: string | null;
  createdAt: number;
  costUsd: number | null;
  /** Whether it has cost more than that, by an unknown amount. */
  unpriced: boolean;
  /** Null unless it is known to have changed a file. */
  lines: LineCounts | null;
}

const PHASE_OF: Record<AgentStatus | ExitReason | RunStatus | Loop["status"] | "limited", Phase> = {
  limited: "limited",
  queued: "queued",
  starting: "working",
  working: "working",
  running: "working",
  blocked: "blocked",
  idle: "idle",
  parked: "idle",
  active: "idle",
  paused: "idle",
  ended: "ended",
  completed: "ended",
  reaped: "ended",
  killed: "ended",
  stopped: "ended",
  lost: "failed",
  failed: "failed",
  timeout: "failed",
  timed_out: "failed",
};

export function entriesOf(tree: Tree): Entry[] {
  const asked = new Map(tree.needs_input.map(({ id, blocked }) => [id, blocked]));
  const agents = tree.agents.map((agent) => agentEntry(agent, asked.get(agent.id)));
  return [...agents, ...tree.runs.map(runEntry), ...tree.loops.map(loopEntry)];
}

function agentEntry(agent: ManagedAgent, blocked: Blocked | undefined): Entry {
  const { id, path, provider } = agent;
  const isLimited = blocked?.kind === "limit" || agent.activity?.kind === "waiting_for_limit";
  const status = isLimited ? "limited" : (agent.exit_reason ?? agent.status);
  return {
    kind: "agent",
    id,
    path,
    parent: parentOf(agent),
    live: agent.ended_at === null,
    status,
    phase: PHASE_OF[status],
    provider,
    activity: blocked ? blockedInWords(blocked) : agent.activity && inWords(agent.activity),
    task: agent.label ?? agent.task,
    createdAt: Date.parse(agent.created_at),
    costUsd: agent.usage.cost_usd,
    unpriced: Boolean(agent.usage.unpriced_turns),
    lines: agent.files_changed.length > 0 ? agent.lines_changed : null,
  };
}

function runEntry(run: Run): Entry {
  const { id, path, status, step_count, steps_completed } = run;
  const phase = PHASE_OF[status];
  return {
    kind: "run",
    id,
    path,
    parent: parentOf(run),
    live: phase !== "ended" && phase !== "failed",
    status,
    phase,
    provider: "run",
    // How many steps are still to come, only its program knows.
    activity: step_count === 0 ? null : `${plural(steps_completed, "step")} done`,
    task: commandLine(run.command),
    createdAt: Date.parse(run.created_at),
    costUsd: run.usage.cost_usd,
    unpriced: Boolean(run.usage.unpriced_turns),
    lines: null,
  };
}

function loopEntry({ id, name, status, next_at, last_run, command, created_at }: Loop): Entry {
  // Shown here because the failed run itself leaves the tree after a few minutes.
  const failed = last_run && PHASE_OF[last_run.status] === "failed" && `last run ${last_run.status}`;
  return {
    kind: "loop",
    id,
    path: name,
    parent: null,
    live: status !== "ended",
    status,
    phase: PHASE_OF[status],
    provider: "loop",
    activity: [failed, next_at && `next ${clockTime(next_at)}`].filter(Boolean).join(", ") || null,
    task: commandLine(command),
    createdAt: Date.parse(created_at),
    costUsd: null,
    unpriced: false,
    lines: null,
  };
}

function parentOf({ parent_id, parent_path }: ManagedAgent | Run): Entry["parent"] {
  return parent_id === null || parent_path === null ? null : { id: parent_id, path: parent_path };
}

function blockedInWords({ message, resets_at }: Blocked): string {
  return resets_at === null ? message : `usage limit until ${clockTime(resets_at)}: ${message}`;
}

function inWords({ kind, detail }: Activity): string | null {
  switch (kind) {
    case "tool":
      return detail;
    case "waiting":
    case "waiting_for_background":
      return `waiting for ${detail}`;
    case "waiting_for_person":
      return "waiting for a person to detach";
    case "waiting_for_slot":
      return "waiting for a slot";
    case "waiting_for_limit":
      return `usage limit until ${detail && clockTime(detail)}`;
    case "waiting_to_retry":
      return `trying again at ${detail && clockTime(detail)}`;
    case "starting":
      return null;
    default:
      return kind;
  }
}
