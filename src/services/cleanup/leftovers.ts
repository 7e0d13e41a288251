import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../contract/limits.js";
import type { StoppedProcess } from "../../contract/turn.js";
import type { Event } from "../../core/apply.js";
import { fateOfLeftovers, type Leftovers } from "../../core/attempts/leftovers.js";
import { releasePlaceholders } from "../../os/placeholders/placeholders.js";
import { ProcessFamily } from "../../os/processes/family.js";
import { commandsOf, variablesOf } from "../../os/processes/table.js";
import { Redactor } from "../../os/secrets/redactor.js";
import { secretsOf } from "../../os/secrets/secrets.js";
import { findProvider } from "../../providers/registry.js";
import type { Provider } from "../../providers/shared/provider.js";
import type { Session } from "../../providers/shared/session.js";
import { TUI_GRACE_MS } from "../../sessions/pane/processes.js";
import type { AttemptRow } from "../../store/attempts.js";
import { dispatch } from "../runtime/dispatch.js";
import type { Runtime } from "../runtime/runtime.js";

// A leftover is a process that an agent's tools have left running.

/** How long tools get to die with their provider. Only a parent is told of an exit, so orcr waits and then looks. */
const FOLLOW_MS = 100;
/** Most tool calls are over sooner, and reading the process table for each would be slow. */
const LONG_CALL_MS = 1000;

/** The processes that were launched for the agent with this token. */
export function familyOf(runtime: Runtime, agentId: string, token: string, startedHere = false): ProcessFamily {
  const providers = providersOf(runtime, agentId);
  return new ProcessFamily(runtime.home, token, {
    startedHere,
    isHelper: (has) => providers.some(({ isHelper }) => isHelper?.(has)),
  });
}

/** The agent's provider, and those that it has fallen back from, whose processes and files may still be there. */
export function providersOf({ store: { agents }, config }: Runtime, agentId: string): Provider[] {
  const all = [agents.find(agentId), ...agents.predecessorsOf(agentId)];
  return all.flatMap((agent) => findProvider(agent?.provider, config) ?? []);
}

/**
 * Redacted by the secrets in the processes' own variables, since an ended agent's saved ones are deleted. Where no
 * process shows its variables, as Apple's programs don't, any argument might be a secret, so all are left out.
 */
export function leftoversOf(family: ProcessFamily): StoppedProcess[] {
  const tools = family.scan("tools").slice(0, LIMITS.stopped_processes);
  if (tools.length === 0) return [];
  const commands = commandsOf(tools.map(({ pid }) => pid));
  const variables = [...tools, ...family.scan("provider")].flatMap(variablesOf);
  if (variables.some(([name]) => name === "ORCR_HOME")) return new Redactor(secretsOf(variables)).redact(commands);
  return commands.map(({ pid, command }) => ({ pid, command: command.replace(/ .*/s, "") }));
}

/** The leftovers that died when their provider was killed, such as a command that Codex keeps open. */
export async function deadAmong(family: ProcessFamily, leftovers: StoppedProcess[]): Promise<StoppedProcess[]> {
  await sleep(FOLLOW_MS);
  const alive = new Set(family.scan("tools").map(({ pid }) => pid));
  return leftovers.filter(({ pid }) => !alive.has(pid));
}

/** Stops the processes that `--keep-processes` left running, once their agents may no longer keep them. */
export async function stopKept(runtime: Runtime): Promise<void> {
  if (runtime.sandboxed) return;
  const stopping = runtime.store.kept.due().map(async (kept) => {
    const family = new ProcessFamily(runtime.home, kept.id);
    const leftovers = leftoversOf(family);
    await family.stopTools();
    dispatch(runtime, { type: "KeptToolsStopped", kept, stopped: withoutWrappers(runtime, kept.agent_id, leftovers) });
  });
  await Promise.all(stopping);
}

/** Leaves out the shells and sandboxes that the agent's provider puts around a command. */
export function withoutWrappers(runtime: Runtime, agentId: string, processes: StoppedProcess[]): StoppedProcess[] {
  const providers = processes.length === 0 ? [] : providersOf(runtime, agentId);
  return processes.filter(({ command }) => !providers.some(({ wrappers }) => wrappers?.test(command)));
}

export type LeftBehind = Pick<Event<"RunnerGone">, "stopped" | "kept">;

/** The processes to clean up after an attempt: its own, the tools of its agent's TUI, and what earlier turns kept. */
export class AttemptProcesses {
  private readonly own: ProcessFamily;
  /** By launch token. */
  private readonly families = new Map<string, ProcessFamily>();
  private dead: StoppedProcess[] = [];
  private callTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
    private readonly by: "runner" | "sweep",
  ) {
    this.own = familyOf(runtime, attempt.agent_id, attempt.id, by === "runner");
    this.families.set(attempt.id, this.own);
  }

  /** Call it while the provider lives: then even a tool that cleared its environment is known as its descendant. */
  tools(): Leftovers {
    const shown = (processes: StoppedProcess[]): StoppedProcess[] =>
      withoutWrappers(this.runtime, this.attempt.agent_id, processes);
    return { running: shown(this.look()), dead: shown(this.dead) };
  }

  /** Records the processes of a tool call that lasts, so that those which show no variables are found after a crash. */
  noteToolCall(): void {
    clearTimeout(this.callTimer);
    this.callTimer = setTimeout(() => this.look(), LONG_CALL_MS);
  }

  private look(): StoppedProcess[] {
    const { panes, kept } = this.runtime.store;
    for (const row of [panes.of(this.attempt.agent_id), ...kept.of(this.attempt.agent_id)]) {
      if (row && !this.families.has(row.id)) this.families.set(row.id, familyOf(this.runtime, row.agent_id, row.id));
    }
    return [...this.families.values()].flatMap(leftoversOf);
  }

  /** A provider that exits takes its tools with it, so one whose tools are kept is killed outright. */
  async detachTools(): Promise<void> {
    const leftovers = this.fate() === "kept" ? leftoversOf(this.own) : [];
    if (leftovers.length === 0 || this.own.scan("provider").length === 0) return;
    await this.own.killProvider();
    this.dead.push(...(await deadAmong(this.own, leftovers)));
  }

  /** Closes the session, and stops every process that is not to be kept. */
  async stop(session?: Session): Promise<LeftBehind> {
    clearTimeout(this.callTimer);
    const leftovers = this.look();
    const fate = this.fate();
    await this.detachTools();
    await session?.close();
    await (fate === "kept" ? this.own.killProvider() : this.own.stop());
    if (fate === "stopped" || leftovers.length === 0) await this.stopBusyTui();
    const families = leftovers.length > 0 || fate === "kept" ? [...this.families] : [];
    if (fate === "stopped") await Promise.all(families.map(([, family]) => family.stopTools()));
    const kept = fate === "kept" ? families.filter(([, family]) => family.scan("tools").length > 0) : [];
    releasePlaceholders(this.runtime.home, this.attempt.id);
    const stopped = [...this.dead, ...(fate === "stopped" ? leftovers : [])];
    return { stopped: withoutWrappers(this.runtime, this.attempt.agent_id, stopped), kept: kept.map(([id]) => id) };
  }

  /**
   * A TUI that was not handed back idle is stopped now, not when its pane is closed. It would go on changing files after
   * they were measured, and tell its model that its tools were stopped.
   */
  private async stopBusyTui(): Promise<void> {
    const { attempts, db, panes } = this.runtime.store;
    // Once another sweep has closed the attempt, the pane may be the next one's.
    const pane = db.snapshot(
      () => attempts.find(this.attempt.id)?.closed_at === null && panes.of(this.attempt.agent_id),
    );
    if (pane && pane.progress === null) await this.families.get(pane.id)?.stop(TUI_GRACE_MS);
  }

  private fate(): ReturnType<typeof fateOfLeftovers> {
    // With its runner gone, a provider can't be told from its tools.
    return this.by === "sweep" ? "stopped" : fateOfLeftovers(this.runtime.store, this.attempt.turn_id);
  }
}
