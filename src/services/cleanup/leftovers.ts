import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../contract/limits.js";
import type { StoppedProcess } from "../../contract/turn.js";
import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { ProcessFamily } from "../../os/process-family.js";
import { commandsOf, variablesOf } from "../../os/process-table.js";
import { Redactor } from "../../os/redactor.js";
import { secretsOf } from "../../os/secrets.js";
import { builtInProvider } from "../../providers/registry.js";
import type { AgentRow } from "../../store/agents.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

// A leftover is a process that an agent's tools have left running.

/** How long to wait before looking which tools have died with their provider. Only their parent would be told. */
const FOLLOW_MS = 100;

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
export async function deadAmong(family: ProcessFamily, leftovers: StoppedProcess[]): Promise<StoppedProcess[]> {
  await sleep(FOLLOW_MS);
  const alive = new Set(family.scan("tools").map(({ pid }) => pid));
  return leftovers.filter(({ pid }) => !alive.has(pid));
}

/** Stops the kept processes of the agents that may keep them no longer. */
export async function stopKept(runtime: Runtime): Promise<void> {
  if (runtime.sandboxed) return;
  const stopping = runtime.store.kept.due().map(async (kept) => {
    const family = new ProcessFamily(LAUNCH_VARIABLE, kept.id);
    const leftovers = leftoversOf(family);
    await family.stopTools();
    dispatch(runtime, { type: "KeptToolsStopped", kept, stopped: withoutWrappers(runtime, kept.agent_id, leftovers) });
  });
  await Promise.all(stopping);
}

/** Leaves out the shells and sandboxes that the agent's provider puts around a command. */
export function withoutWrappers({ store }: Runtime, agentId: string, processes: StoppedProcess[]): StoppedProcess[] {
  const wrappers = builtInProvider(store.agents.find(agentId)?.provider)?.wrappers;
  return processes.filter(({ command }) => !wrappers?.test(command));
}
