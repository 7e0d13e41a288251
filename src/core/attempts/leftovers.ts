import { clip } from "../../contract/clip.js";
import { LIMITS } from "../../contract/limits.js";
import type { StoppedProcess } from "../../contract/turn.js";
import type { AgentRow } from "../../store/agents.js";
import type { KeptRow } from "../../store/kept.js";
import type { StoreReader } from "../../store/store.js";
import { redact } from "../secrets/redaction.js";
import { log, logForAgent, type Tx } from "../transaction/tx.js";

// What becomes of the processes that an agent's tools have left running. None is stopped without a record of it.

/** How far back in the log a second report of the same processes is looked for. */
const RECENT = 50;

/** Those processes, as a runner finds them at the end of its attempt. */
export interface Leftovers {
  running: StoppedProcess[];
  /** They were to be kept, but died with their provider. */
  dead: StoppedProcess[];
}

export function keepsProcesses({ settings, ended_at }: AgentRow): boolean {
  return settings.keep_processes && settings.permissions === "bypass" && ended_at === null;
}

/** What a person has had started from the pane is theirs, and is `left`, unless their turn was interrupted. */
export function fateOfLeftovers({ agents, turns }: StoreReader, turnId: number): "stopped" | "kept" | "left" {
  const turn = turns.find(turnId);
  const agent = turn && agents.get(turn.agent_id);
  if (agent && keepsProcesses(agent)) return "kept";
  return agent?.ended_at === null && turn?.origin === "person" && turn.status !== "interrupted" ? "left" : "stopped";
}

/** Adds redacted processes to the turn's list. Once the turn has ended, an empty list says that there were none. */
export function listStopped(tx: Tx, turnId: number, stopped: StoppedProcess[]): void {
  const turn = tx.store.turns.get(turnId);
  const known = turn.stopped_processes ?? [];
  const unknown = newAmong(known, stopped);
  const processes = unknown.slice(0, LIMITS.stopped_processes - known.length);
  if (processes.length > 0) log(tx, turn, { type: "stopped", data: { processes } });
  if (processes.length > 0 || (turn.ended_at !== null && turn.stopped_processes === null))
    tx.store.turns.update(turn, { stopped_processes: [...known, ...processes] });
}

/** For processes that outlived their turn, so that only the agent's log tells of them. */
export function logStopped(
  tx: Tx,
  { kept: { id, agent_id }, stopped }: { kept: KeptRow; stopped: StoppedProcess[] },
): void {
  const { agents, events, kept } = tx.store;
  kept.remove(id);
  // Two processes may stop them at once, and each find only some of them still there.
  const logged = events
    .latestOf(agent_id, RECENT)
    .flatMap((entry) => (entry.type === "stopped" ? entry.data.processes : []));
  const processes = agents.find(agent_id) ? newAmong(logged, redact(tx, agent_id, stopped).value) : [];
  if (processes.length > 0) logForAgent(tx, agent_id, { type: "stopped", data: { processes } });
}

/** The new ones, cut to the length that is stored. */
function newAmong(known: StoppedProcess[], processes: StoppedProcess[]): StoppedProcess[] {
  return processes
    .filter(({ pid }) => !known.some((one) => one.pid === pid))
    .map(({ pid, command }) => ({ pid, command: clip(command) }));
}
