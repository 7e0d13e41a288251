import type { Envelope } from "../contract/envelope.js";
import type { Entry } from "../tree/entries.js";
import { plural } from "../tree/format.js";
import { entriesBelow } from "../tree/rows.js";
import { loadVerb } from "../verbs/shared/catalog.js";
import { invoke } from "../verbs/shared/invoke.js";
import type { Terminal } from "../verbs/shared/verb.js";
import type { VerbName } from "../verbs/table.js";
import { approvalDialog } from "./dialogs/approval.js";
import { QuestionsDialog } from "./dialogs/questions.js";
import { confirmDialog, messageDialog } from "./dialogs/simple.js";
import type { View } from "./view.js";

type VerbCall = [name: VerbName, input: object];
type Outcome = Pick<Envelope, "error" | "warnings">;

/**
 * What a person can do to the selection. Each goes through its verb, so the rules are the command line's, and names
 * its target by id, so it never hits another that has taken the row or the path meanwhile.
 */
export class Actions {
  private readonly pending = new Set<Promise<void>>();

  constructor(
    private readonly view: View,
    private readonly changed: () => void,
    private readonly lendTerminal: <Result>(work: (terminal: Terminal) => Promise<Result>) => Promise<Result>,
  ) {}

  answer(): void {
    const agent = this.selectedAgent();
    if (!agent) return;
    const { turns } = this.view.call.runtime.store;
    const asked = turns.openOf(agent.id);
    if (!asked?.blocked) {
      this.view.notice = [`${agent.path} is not asking anything.`];
      return;
    }
    const { blocked } = asked;
    const reply = (input: object): void =>
      this.run(`Answered ${agent.path}.`, ["agent answer", { target: agent.id, wait: 0, ...input }]);
    const dialog =
      blocked.kind === "permission"
        ? approvalDialog(agent.path, blocked, reply)
        : new QuestionsDialog(agent.path, blocked, reply);
    // Someone else may answer first, and the agent ask something else.
    const lapsed = (): string | null => {
      const turn = turns.find(asked.id);
      return turn?.blocked && turn.reports === asked.reports ? null : `${agent.path} no longer asks this.`;
    };
    this.view.dialog = Object.assign(dialog, { lapsed });
  }

  send(): void {
    const agent = this.selectedAgent();
    if (!agent) return;
    this.view.dialog = messageDialog(agent.path, (prompt) =>
      this.run(`Sent to ${agent.path}.`, ["agent send", { target: agent.id, prompt }]),
    );
  }

  /** A run or a loop is paused. */
  attach(): void {
    const agent = this.selectedAgent();
    if (!agent) return;
    const visit = this.lendTerminal((terminal) => this.invoke("agent attach", { target: agent.id }, terminal));
    this.report(visit, `Back from ${agent.path}.`);
  }

  interrupt(): void {
    const { kind, id, path } = this.view.outline.selected?.entry ?? {};
    if (kind === "agent") this.run(`The turn of ${path} has ended.`, ["agent interrupt", { target: id }]);
    else if (kind === "run") this.run(`Paused ${path}.`, ["workflow pause", { run: id }]);
    else if (kind === "loop") this.run(`Paused ${path}.`, ["loop pause", { name: id }]);
    else this.view.notice = ["Select an agent, a run or a loop first."];
  }

  resume(): void {
    const { kind, id, path } = this.view.outline.selected?.entry ?? {};
    if (kind === "run") this.run(`Resumed ${path}.`, ["workflow resume", { run: id, wait: 0 }]);
    else if (kind === "loop") this.run(`Resumed ${path}.`, ["loop resume", { name: id }]);
    else this.view.notice = ["Select a run or a loop first. An agent goes on when it is sent a message."];
  }

  /** On a folder or a loop, it ends the runs and agents that are listed in it. */
  kill(): void {
    const row = this.view.outline.selected;
    if (!row) return;
    const single = row.entry?.kind === "loop" ? null : row.entry;
    const liveIds = (wanted: Entry["kind"]): string[] =>
      (single ? [single] : entriesBelow(row)).filter(({ kind, live }) => kind === wanted && live).map(({ id }) => id);
    const [runs, agents] = [liveIds("run"), liveIds("agent")];
    if (runs.length + agents.length === 0) {
      this.view.notice = [`Nothing is left to kill at ${row.path}.`];
      return;
    }
    const counts = [runs.length > 0 && plural(runs.length, "run"), agents.length > 0 && plural(agents.length, "agent")];
    const what = single ? row.path : `${counts.filter(Boolean).join(" and ")} in ${row.path}/`;
    // Runs go first, or they would start others.
    const calls = runs.map((run): VerbCall => ["workflow stop", { run }]);
    if (agents.length > 0) calls.push(["agent kill", { target: agents }]);
    const consequence = `Descendants end too, unless they are detached.${row.entry?.kind === "loop" ? " The loop keeps its schedule." : ""}`;
    this.view.dialog = confirmDialog(`Kill ${what}?`, consequence, () => this.run(`Killed ${what}.`, ...calls));
  }

  /** Resolves when all that was asked for has been done. */
  async settled(): Promise<void> {
    await Promise.all(this.pending);
  }

  private selectedAgent(): Entry | null {
    const entry = this.view.outline.selected?.entry;
    if (entry?.kind === "agent") return entry;
    this.view.notice = ["Select an agent first."];
    return null;
  }

  private run(done: string, ...calls: VerbCall[]): void {
    this.view.notice = [`${calls[0]?.[0]}…`, "dim"];
    const running = this.invokeAll(calls).then(({ error, warnings }) => {
      this.view.notice = error
        ? [`${error.message}\n${error.hint ?? ""}`, "red"]
        : [[done, ...warnings].join(" "), "green"];
      this.pending.delete(running);
      this.changed();
    });
    this.pending.add(running);
  }

  /** One after another. A failure doesn't hold back the rest, and the first is the one reported. */
  private async invokeAll(calls: VerbCall[]): Promise<Outcome> {
    const { env, cwd, signal, runtime } = this.view.call;
    const invocation = { env, cwd, signal, emit: null, progress: null, terminal: null, runtimeFor: () => runtime };
    const outcome: Outcome = { error: null, warnings: [] };
    for (const [name, input] of calls) {
      const { envelope, reported } = await invoke(await loadVerb(name), input, invocation);
      // The turn is still news to whoever started it.
      reported(false);
      outcome.error ??= envelope?.error ?? null;
      outcome.warnings.push(...(envelope?.warnings ?? []));
    }
    return outcome;
  }
}
