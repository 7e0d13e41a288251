import type { StoppedProcess } from "../../contract/turn.js";
import type { Event } from "../../core/apply.js";
import { fateOfTools, type Tools } from "../../core/attempts/tools.js";
import { releasePlaceholders } from "../../os/placeholders.js";
import type { ProcessFamily } from "../../os/process-family.js";
import type { Session } from "../../providers/shared/session.js";
import { TUI_GRACE_MS } from "../../sessions/pane/processes.js";
import type { AttemptRow } from "../../store/attempts.js";
import type { Runtime } from "../runtime/runtime.js";
import { deadAmong, familyOf, leftoversOf, withoutWrappers } from "./leftovers.js";

export type LeftBehind = Pick<Event<"RunnerGone">, "stopped" | "kept">;

/** The processes that an attempt answers for: its own, the tools of its agent's TUI, and what earlier turns kept. */
export class AttemptProcesses {
  private readonly own: ProcessFamily;
  /** By launch token. */
  private readonly families = new Map<string, ProcessFamily>();
  private dead: StoppedProcess[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
    private readonly by: "runner" | "sweep",
  ) {
    this.own = familyOf(runtime.store.agents.find(attempt.agent_id), attempt.id, by === "runner");
    this.families.set(attempt.id, this.own);
  }

  /** Call it while the provider lives: then even a tool that cleared its environment is known as its descendant. */
  tools(): Tools {
    const shown = (processes: StoppedProcess[]): StoppedProcess[] =>
      withoutWrappers(this.runtime, this.attempt.agent_id, processes);
    return { running: shown(this.look()), dead: shown(this.dead) };
  }

  private look(): StoppedProcess[] {
    const { agents, panes, kept } = this.runtime.store;
    for (const row of [panes.of(this.attempt.agent_id), ...kept.of(this.attempt.agent_id)]) {
      if (row && !this.families.has(row.id)) this.families.set(row.id, familyOf(agents.find(row.agent_id), row.id));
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

  /** Closes the session, and stops all that may not stay.  */
  async stop(session?: Session): Promise<LeftBehind> {
    const leftovers = this.look();
    const fate = this.fate();
    await this.detachTools();
    await session?.close();
    await (fate === "kept" ? this.own.killProvider() : this.own.stop());
    const families = leftovers.length > 0 || fate === "kept" ? [...this.families] : [];
    if (fate === "stopped") await Promise.all(families.map(([id, family]) => this.stopTools(id, family)));
    const kept = fate === "kept" ? families.filter(([, family]) => family.scan("tools").length > 0) : [];
    releasePlaceholders(this.runtime.home, this.attempt.id);
    const stopped = [...this.dead, ...(fate === "stopped" ? leftovers : [])];
    return { stopped: withoutWrappers(this.runtime, this.attempt.agent_id, stopped), kept: kept.map(([id]) => id) };
  }

  /** A TUI that was not left at rest would tell its model that its tools were stopped, so it goes with them. */
  private async stopTools(token: string, family: ProcessFamily): Promise<void> {
    const pane = this.runtime.store.panes.of(this.attempt.agent_id);
    await (pane?.id === token && pane.progress === null ? family.stop(TUI_GRACE_MS) : family.stopTools());
  }

  private fate(): ReturnType<typeof fateOfTools> {
    // With its runner gone, a provider can't be told from its tools.
    return this.by === "sweep" ? "stopped" : fateOfTools(this.runtime.store, this.attempt.turn_id);
  }
}
