import { setTimeout as sleep } from "node:timers/promises";
import { clip } from "../../contract/clip.js";
import { LIMITS } from "../../contract/limits.js";
import type { StoppedProcess } from "../../contract/turn.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { redact } from "../../core/secrets/redaction.js";
import { emit, emitForAgent, type Tx } from "../../core/transaction/tx.js";
import { ProcessFamily } from "../../os/process-family.js";
import { commandsOf, variablesOf } from "../../os/process-table.js";
import { Redactor } from "../../os/redactor.js";
import { secretsOf } from "../../os/secrets.js";
import { builtInProvider } from "../../providers/registry.js";
import type { AgentRow } from "../../store/agents.js";
import type { KeptRow } from "../../store/kept.js";
import type { TurnRow } from "../../store/turns.js";
import { transition } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

// A leftover is a process that an agent's tools have left running. None is stopped without a record of it.

/** Only a parent is told of a death, so this is how long a process gets to follow its provider. */
const FOLLOW_MS = 100;

export function keepsProcesses({ settings, ended_at }: AgentRow): boolean {
  return settings.keep_processes && settings.permissions === "bypass" && ended_at === null;
}

/** The processes that were launched for the agent with this token. */
export function familyOf(agent: AgentRow | null, token: string, startedHere = false): ProcessFamily {
  return new ProcessFamily(LAUNCH_VARIABLE, token, {
    startedHere,
    isHelper: builtInProvider(agent?.provider)?.isHelper,
  });
}

/** Their agent may have ended, and its secrets be forgotten, so the family's own variables tell what to redact. */
export function leftoversOf(family: ProcessFamily): StoppedProcess[] {
  const tools = family.scan("tools").slice(0, LIMITS.stopped_processes);
  if (tools.length === 0) return [];
  const commands = commandsOf(tools.map(({ pid }) => pid));
  return new Redactor(secretsOf([...tools, ...family.scan("provider")].flatMap(variablesOf))).redact(commands);
}

/** Those that were to be kept, but have died with their provider, as a command does that Codex holds open. */
export async function casualtiesOf(family: ProcessFamily, leftovers: StoppedProcess[]): Promise<StoppedProcess[]> {
  await sleep(FOLLOW_MS);
  const alive = new Set(family.scan("tools").map(({ pid }) => pid));
  return leftovers.filter(({ pid }) => !alive.has(pid));
}

/** Adds to the turn's list. Once the turn has ended, an empty list says that there were none. */
export function noteStopped(tx: Tx, turn: TurnRow, leftovers: StoppedProcess[]): void {
  const known = turn.stopped_processes ?? [];
  const unknown = leftovers.filter(({ pid }) => !known.some((noted) => noted.pid === pid));
  const processes = toShow(tx, turn.agent_id, unknown.slice(0, LIMITS.stopped_processes - known.length));
  if (processes.length > 0) emit(tx, turn, { type: "stopped", data: { processes } });
  if (processes.length > 0 || turn.ended_at !== null)
    tx.store.turns.update(turn, { stopped_processes: [...known, ...processes] });
}

/** For those that outlived their turn. Only the agent's events tell of them. */
export function noteStoppedLater(tx: Tx, { id, agent_id }: KeptRow, leftovers: StoppedProcess[]): void {
  tx.store.kept.remove(id);
  const processes = tx.store.agents.find(agent_id) ? toShow(tx, agent_id, leftovers) : [];
  if (processes.length > 0) emitForAgent(tx, agent_id, { type: "stopped", data: { processes } });
}

/** Stops the kept processes of the agents that may keep them no longer. */
export async function stopKept(runtime: Runtime): Promise<void> {
  if (runtime.sandboxed) return;
  const stopping = runtime.store.kept.due().map(async (kept) => {
    const family = new ProcessFamily(LAUNCH_VARIABLE, kept.id);
    const leftovers = leftoversOf(family);
    await family.stopTools();
    transition(runtime, (tx) => {
      // Or else another process has stopped them too, and has said so.
      if (tx.store.kept.find(kept.id)) noteStoppedLater(tx, kept, leftovers);
    });
  });
  await Promise.all(stopping);
}

function toShow(tx: Tx, agentId: string, processes: StoppedProcess[]): StoppedProcess[] {
  if (processes.length === 0) return [];
  const wrappers = builtInProvider(tx.store.agents.get(agentId).provider)?.wrappers;
  const commands = processes.filter(({ command }) => !wrappers?.test(command));
  return redact(tx, agentId, commands).value.map(({ pid, command }) => ({ pid, command: clip(command) }));
}
