import { parseJson } from "../../../os/json/json.js";
import { Tail } from "../../../os/streams/tail.js";
import {
  type RolloutEntry,
  readRolloutEntry,
  readTurnRecord,
  rolloutsOf,
  type TurnRecord,
} from "../protocol/rollout.js";

interface Subagent {
  /** Absent until Codex has written it. */
  rollout?: Tail;
  running: boolean;
  /** Whether the records being read are of work that this turn asked for. */
  relevant: boolean;
}

/** Receives the lines of a subagent's rollout. Records and entries are only those of work that this turn asked for. */
interface Listener {
  onLine?(): void;
  onRecord?(record: TurnRecord): void;
  onEntry(entry: RolloutEntry, threadId: string): void;
}

/** Follows Codex's own subagents, each of which has a rollout to itself. */
export class Subagents {
  private readonly byThread = new Map<string, Subagent>();

  constructor(
    /** The ids of the agent's own turns. */
    private readonly roots: ReadonlySet<string>,
    private readonly listener: Listener,
  ) {}

  get anyRunning(): boolean {
    return [...this.byThread.values()].some(({ running }) => running);
  }

  /** The rollout of one that is running. The turn can't end before it does. */
  get awaited(): string | undefined {
    return [...this.byThread.values()].find(({ running }) => running)?.rollout?.path;
  }

  /** Takes any thread's record, in which a subagent may be started or given more work. */
  notice(record: TurnRecord): void {
    if (record.type !== "item_completed" || record.item.type !== "SubAgentActivity") return;
    const { kind, agent_thread_id: id } = record.item;
    if (!this.byThread.has(id)) this.byThread.set(id, { running: kind === "started", relevant: false });
  }

  catchUp(sessionsDir: string): void {
    for (const [id, subagent] of this.byThread) {
      subagent.rollout ??= rolloutsOf(sessionsDir, id).map((path) => new Tail(path))[0];
      for (const line of subagent.rollout?.lines() ?? []) {
        const json = parseJson(line.toString());
        const [entry, record] = [readRolloutEntry(json), readTurnRecord(json)];
        this.listener.onLine?.();
        if (entry && subagent.relevant) this.listener.onEntry(entry, id);
        if (record) this.read(subagent, record);
      }
    }
  }

  private read(subagent: Subagent, record: TurnRecord): void {
    if (record.type === "task_started") {
      // A rollout may begin with a copy of the parent's turns.
      subagent.relevant = this.roots.has(record.root_turn_id ?? "") && !this.roots.has(record.turn_id);
      subagent.running ||= subagent.relevant;
    }
    if (!subagent.relevant) return;
    if (record.type === "task_complete" || record.type === "turn_aborted") subagent.running = false;
    this.notice(record);
    this.listener.onRecord?.(record);
  }
}
