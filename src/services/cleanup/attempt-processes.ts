import type { StoppedProcess } from "../../contract/turn.js";
import type { Tx } from "../../core/transaction/tx.js";
import type { ProcessFamily } from "../../os/process-family.js";
import type { Session } from "../../providers/shared/session.js";
import { TUI_GRACE_MS } from "../../sessions/pane/processes.js";
import type { AttemptRow } from "../../store/attempts.js";
import type { Runtime } from "../runtime/runtime.js";
import { casualtiesOf, familyOf, keepsProcesses, leftoversOf, noteStopped } from "./leftovers.js";

type Fate = "stopped" | "kept" | "left";

/** The processes that an attempt answers for: its own, the tools of its agent's TUI, and what earlier turns kept. */
export class Processes {
  private readonly own: ProcessFamily;
  /** By launch token. */
  private readonly families = new Map<string, ProcessFamily>();
  private casualties: StoppedProcess[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly attempt: AttemptRow,
    private readonly by: "runner" | "sweep",
  ) {
    this.own = familyOf(runtime.store.agents.find(attempt.agent_id), attempt.id, by === "runner");
    this.families.set(attempt.id, this.own);
  }

  /** Call it while the provider lives: then even a tool that cleared its environment is known as its descendant. */
  look(): StoppedProcess[] {
    const { agents, panes, kept } = this.runtime.store;
    for (const row of [panes.of(this.attempt.agent_id), ...kept.of(this.attempt.agent_id)]) {
      if (row && !this.families.has(row.id)) this.families.set(row.id, familyOf(agents.find(row.agent_id), row.id));
    }
    return [...this.families.values()].flatMap(leftoversOf);
  }

  /** Lists in the turn those that `look` found, if they are to be stopped. */
  note(tx: Tx, leftovers: StoppedProcess[], fate = this.fate()): void {
    const turn = tx.store.turns.find(this.attempt.turn_id);
    if (turn) noteStopped(tx, turn, [...this.casualties, ...(fate === "stopped" ? leftovers : [])]);
  }

  /** A provider that exits takes its tools with it, so one whose tools are kept is killed outright. */
  async cutLoose(): Promise<void> {
    const leftovers = this.fate() === "kept" ? leftoversOf(this.own) : [];
    if (leftovers.length === 0 || this.own.scan("provider").length === 0) return;
    await this.own.killProvider();
    this.casualties.push(...(await casualtiesOf(this.own, leftovers)));
  }

  /** Closes the session, and stops all that may not stay. Gives what is then to be written of that. */
  async stop(session?: Session): Promise<(tx: Tx) => void> {
    const leftovers = this.look();
    const fate = this.fate();
    await this.cutLoose();
    await session?.close();
    await (fate === "kept" ? this.own.killProvider() : this.own.stop());
    const families = leftovers.length > 0 || fate === "kept" ? [...this.families] : [];
    if (fate === "stopped") await Promise.all(families.map(([id, family]) => this.stopTools(id, family)));
    const kept = fate === "kept" ? families.filter(([, family]) => family.scan("tools").length > 0) : [];
    return (tx) => {
      for (const [id] of kept) tx.store.kept.insert({ id, agent_id: this.attempt.agent_id }, "REPLACE");
      this.note(tx, leftovers, fate);
    };
  }

  /** A TUI that was not left at rest would tell its model that its tools were stopped, so it goes with them. */
  private async stopTools(token: string, family: ProcessFamily): Promise<void> {
    const pane = this.runtime.store.panes.of(this.attempt.agent_id);
    await (pane?.id === token && pane.progress === null ? family.stop(TUI_GRACE_MS) : family.stopTools());
  }

  /** What a person has had started from the pane is theirs, unless their turn is interrupted. */
  private fate(): Fate {
    // With its runner gone, a provider can't be told from its tools.
    if (this.by === "sweep") return "stopped";
    const { agents, turns } = this.runtime.store;
    const [agent, turn] = [agents.find(this.attempt.agent_id), turns.find(this.attempt.turn_id)];
    if (agent && keepsProcesses(agent)) return "kept";
    const isPersons = agent?.ended_at === null && turn?.origin === "person" && turn.status !== "interrupted";
    return isPersons ? "left" : "stopped";
  }
}
