import { type Activity, type ManagedAgent, UNBOUNDED } from "../../contract/agent.js";
import { nameOf } from "../../contract/path.js";
import type { Turn } from "../../contract/turn.js";
import { sumUsage } from "../../contract/usage.js";
import { redactionWarning } from "../../os/secrets/redactor.js";
import { isoTime } from "../../os/time.js";
import type { AgentRow } from "../../store/agents.js";
import type { StoreReader } from "../../store/store.js";
import type { TurnRow, TurnSummary } from "../../store/turns.js";
import type { Reader, Source } from "./source.js";

// Rows, as the contract shows them.

export function agentView(runtime: Source, agent: AgentRow): ManagedAgent {
  const { settings } = agent;
  const { add_dirs, network, allow_hosts, trust_project } = settings;
  const turns = runtime.store.turns.summariesOf(agent.id);
  return {
    id: agent.id,
    path: agent.path,
    ref: `/${agent.path}`,
    name: nameOf(agent.path),
    label: settings.label,
    provider: agent.provider,
    host: agent.host,
    status: agent.status,
    exit_reason: agent.exit_reason,
    error_code: turns.at(-1)?.error_code ?? null,
    session_id: agent.session_id,
    parent_id: agent.parent_id,
    parent_path: runtime.store.nodes.parentOf(agent)?.path ?? null,
    detached: agent.detached,
    cwd: settings.cwd,
    data_dir: runtime.home.dataDir({ path: agent.path, id: agent.successor_id ?? agent.id }),
    worktree: agent.worktree,
    profile: settings.profile,
    model: settings.model ?? agent.reported_model,
    effort: settings.effort,
    permissions: settings.permissions,
    ...(settings.permissions === "bypass" ? UNBOUNDED : { add_dirs, network, allow_hosts, trust_project }),
    surface: settings.surface,
    gc: settings.gc,
    task: turns.at(-1)?.task ?? null,
    activity: activityOf(runtime, agent, turns.at(-1)),
    turn_count: turns.length,
    files_changed: [...new Set(turns.flatMap((turn) => turn.files_changed))],
    lines_changed: linesChanged(turns),
    usage: sumUsage(turns.map((turn) => turn.usage)),
    created_at: isoTime(agent.created_at),
    ended_at: isoTime(agent.ended_at),
  };
}

export function currentAgentView(runtime: Source, id: string): ManagedAgent {
  return agentView(runtime, runtime.store.agents.get(id));
}

export function turnView({ runtime, warn }: Reader, turn: TurnRow, { replayed = false } = {}): Turn {
  if (turn.redacted.length > 0) warn(redactionWarning(turn.redacted));
  const problem = turn.changes === null && runtime.store.snapshots.find(turn.id)?.problem;
  if (problem) warn(`changes is null. ${problem}`);
  const { files_changed, denied } = runtime.store.turns.withEntries(turn);
  return {
    agent: currentAgentView(runtime, turn.agent_id),
    turn_number: turn.number,
    status: turn.status,
    text: turn.text,
    output: turn.output,
    blocked: turn.blocked,
    error: turn.error,
    changes: turn.changes,
    files_changed,
    denied,
    stopped_processes: turn.stopped_processes,
    model: turn.model,
    delivery: turn.delivery,
    native_status: turn.native_status,
    semantic_outcome: turn.semantic_outcome,
    continuity: turn.continuity,
    origin: turn.origin,
    replayed,
    retries: turn.retries,
    limit_waits: turn.limit_waits,
    transient_retries: turn.transient_retries,
    fallbacks: turn.fallbacks,
    usage: turn.usage,
    timing: {
      queued_ms: between(turn.created_at, turn.started_at),
      startup_ms: between(turn.started_at, turn.delivered_at),
      wall_ms: between(turn.started_at, turn.stopped_at),
    },
    created_at: isoTime(turn.created_at),
    ended_at: isoTime(turn.ended_at),
  };
}

function linesChanged(turns: TurnSummary[]): ManagedAgent["lines_changed"] {
  if (turns.every(({ additions }) => additions === null)) return null;
  const sum = (lines: "additions" | "deletions"): number => turns.reduce((all, turn) => all + (turn[lines] ?? 0), 0);
  return { additions: sum("additions"), deletions: sum("deletions") };
}

export function activityOf(
  { store }: Source,
  agent: AgentRow,
  turn?: Pick<TurnRow, "not_before" | "waits_for">,
): Activity | null {
  if (agent.status === "starting") return { kind: "starting", detail: null };
  if (agent.status === "queued") {
    if (store.attachments.anyExclusive(agent.id)) return { kind: "waiting_for_person", detail: null };
    const until = isoTime(turn?.not_before ?? null);
    if (until === null) return { kind: "waiting_for_slot", detail: null };
    return { kind: turn?.waits_for === "retry" ? "waiting_to_retry" : "waiting_for_limit", detail: until };
  }
  if (agent.status !== "working") return null;
  const waits = store.waits.of(agent.id).filter((wait) => wait.target_id !== agent.id);
  const paths = waits.slice(0, 10).flatMap((wait) => store.nodes.find(wait.target_id)?.path ?? []);
  return paths.length > 0 ? { kind: "waiting", detail: paths.join(", ") } : agent.activity;
}

/** Never negative, though the clock may have been set back. */
function between(from: number | null, to: number | null): number | null {
  return from === null || to === null ? null : Math.max(to - from, 0);
}

/** False while the turn's runner has yet to record the processes that it stops. */
export function hasListedProcesses({ attempts }: StoreReader, turn: TurnRow): boolean {
  return turn.stopped_processes !== null || attempts.openOf(turn.agent_id)?.turn_id !== turn.id;
}
