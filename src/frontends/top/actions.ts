import type { Envelope } from "../../contract/envelope.js";
import { type Failure, toFailure } from "../../contract/errors.js";
import { type Piece, plural } from "../../contract/styled-text.js";
import { attach } from "../../services/attach/index.js";
import type { Entry } from "../../services/tree/entries.js";
import { entriesBelow } from "../../services/tree/rows.js";
import { loadVerb } from "../../verbs/catalog/index.js";
import { invoke } from "../../verbs/catalog/invoke.js";
import type { VerbName } from "../../verbs/catalog/table.js";
import { approvalDialog, QuestionsDialog } from "./dialogs/answer.js";
import { confirmDialog, messageDialog } from "./dialogs/dialog.js";
import { type Diff, DiffDialog } from "./dialogs/diff.js";
import type { View } from "./state/view.js";
import type { Screen } from "./terminal/screen.js";

type VerbCall = [name: VerbName, input: object];

/**
 * What a person can do to the selection. Each runs its verb's code, so the rules are the command line's, and names
 * its target by id, so it never hits another that has taken the row or the path meanwhile.
 */
export class Actions {
  private readonly pending = new Set<Promise<void>>();

  constructor(
    private readonly view: View,
    private readonly screen: Screen,
    private readonly changed: () => void,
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
    const obsolete = (): string | null => {
      const turn = turns.find(asked.id);
      return turn?.blocked && turn.reports === asked.reports ? null : `${agent.path} no longer asks this.`;
    };
    this.view.dialog = Object.assign(dialog, { obsolete });
  }

  send(): void {
    const agent = this.selectedAgent();
    if (!agent) return;
    this.view.dialog = messageDialog(agent.path, (prompt) =>
      this.run(`Sent to ${agent.path}.`, ["agent send", { target: agent.id, prompt }]),
    );
  }

  diff(): void {
    const agent = this.selectedAgent();
    if (!agent) return;
    const dialog = new DiffDialog(agent.path);
    this.view.dialog = dialog;
    const shown = this.invoke(["agent diff", { target: agent.id }]).then((envelope) => {
      const warnings = (envelope?.warnings ?? []).map((warning): Piece => [warning, "yellow"]);
      if (envelope?.error) dialog.show(null, [errorNotice(envelope.error), ...warnings]);
      else dialog.show(envelope?.result as Diff, warnings);
      return this.view.notice;
    });
    this.track(shown);
  }

  /** The agent has the terminal until the person detaches. */
  attach(): void {
    const agent = this.selectedAgent();
    if (!agent) return;
    const { call } = this.view;
    const attached = this.screen.lend(() =>
      attach(call, call.runtime.store.agents.get(agent.id), { takeover: false, recover: false }),
    );
    this.track(
      attached.then(
        (note) => [note ?? `Detached from ${agent.path}.`],
        (thrown) => errorNotice(toFailure(thrown)),
      ),
    );
  }

  /** Interrupts an agent's turn, or pauses a run or a loop. */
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
    this.track(this.invokeAll(done, calls));
  }

  private track(outcome: Promise<Piece | null>): void {
    const running = outcome.then((notice) => {
      this.view.notice = notice;
      this.pending.delete(running);
      this.changed();
    });
    this.pending.add(running);
  }

  /** One after another. A failure doesn't stop the rest, and the first is the one reported. */
  private async invokeAll(done: string, calls: VerbCall[]): Promise<Piece> {
    const said = new Set([done]);
    let error: Failure | null = null;
    for (const call of calls) {
      const envelope = await this.invoke(call);
      error ??= envelope?.error ?? null;
      for (const warning of envelope?.warnings ?? []) said.add(warning);
    }
    return error ? errorNotice(error) : [[...said].join(" "), "green"];
  }

  private async invoke([name, input]: VerbCall): Promise<Envelope | null> {
    const { env, cwd, signal, runtime } = this.view.call;
    const invocation = { env, cwd, signal, emit: null, progress: null, terminal: null, runtimeFor: () => runtime };
    const { envelope, reported } = await invoke(await loadVerb(name), input, invocation);
    // Leave the turn unacknowledged, so that whoever started it still gets its result.
    reported(false);
    return envelope;
  }
}

function errorNotice({ message, hint }: Failure): Piece {
  return [`${message}\n${hint ?? ""}`, "red"];
}
