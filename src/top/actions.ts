import type { Failure } from "../contract/errors.js";
import type { Entry } from "../tree/entries.js";
import { plural } from "../tree/format.js";
import { entriesBelow } from "../tree/rows.js";
import { loadVerb } from "../verbs/shared/catalog.js";
import { invoke } from "../verbs/shared/invoke.js";
import type { VerbName } from "../verbs/table.js";
import { approvalDialog } from "./dialogs/approval.js";
import { QuestionsDialog } from "./dialogs/questions.js";
import { confirmDialog, messageDialog } from "./dialogs/simple.js";
import type { View } from "./view.js";

/**
 * What a person can do to the selection. Each goes through its verb, so the rules are the command line's, and names
 * its target by id, so it never hits another that has taken the row or the path meanwhile.
 */
export class Actions {
  private readonly pending = new Set<Promise<void>>();

  constructor(
    private readonly view: View,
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
      this.run("agent answer", { target: agent.id, wait: 0, ...input }, `Answered ${agent.path}.`);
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
      this.run("agent send", { target: agent.id, prompt }, `Sent to ${agent.path}.`),
    );
  }

  interrupt(): void {
    const agent = this.selectedAgent();
    if (agent) this.run("agent interrupt", { target: agent.id }, `The turn of ${agent.path} has ended.`);
  }

  /** On a folder, it kills the agents that are listed in it. */
  kill(): void {
    const row = this.view.outline.selected;
    if (!row) return;
    const agents = (row.entry ? [row.entry] : entriesBelow(row)).filter(({ kind, live }) => kind === "agent" && live);
    if (agents.length === 0) {
      this.view.notice = [`Nothing is left to kill at ${row.path}.`];
      return;
    }
    const what = row.entry ? row.path : `${plural(agents.length, "agent")} in ${row.path}/`;
    this.view.dialog = confirmDialog(`Kill ${what}?`, "Descendants end too, unless they are detached.", () =>
      this.run("agent kill", { target: agents.map(({ id }) => id) }, `Killed ${what}.`),
    );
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

  private run(name: VerbName, input: object, done: string): void {
    this.view.notice = [`${name}…`, "dim"];
    const running = this.invoke(name, input).then(({ error, warnings }) => {
      this.view.notice = error
        ? [`${error.message}\n${error.hint ?? ""}`, "red"]
        : [[done, ...warnings].join(" "), "green"];
      this.pending.delete(running);
      this.changed();
    });
    this.pending.add(running);
  }

  private async invoke(name: VerbName, input: object): Promise<{ error: Failure | null; warnings: string[] }> {
    const { env, cwd, signal, runtime } = this.view.call;
    const invocation = { env, cwd, signal, emit: null, progress: null, terminal: null, runtimeFor: () => runtime };
    const { envelope, reported } = await invoke(await loadVerb(name), input, invocation);
    // The turn is still news to whoever started it.
    reported(false);
    return { error: envelope?.error ?? null, warnings: envelope?.warnings ?? [] };
  }
}
