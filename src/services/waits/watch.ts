import { randomUUID } from "node:crypto";
import { VERSION } from "../../contract/envelope.js";
import type { AgentEvent, Handle } from "../../contract/event.js";
import type { Wait } from "../../core/requests/waits.js";
import { takeLock } from "../../os/locks/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { inBatches } from "../runtime/slices.js";
import { endWait } from "../sweep/sweep.js";
import { until, type WaitEnd, type WaitLimits } from "./until.js";

interface WaitKind {
  /** The targets' descendants are awaited too, those yet to start included. */
  tree?: boolean;
  /** The wait can end while its targets work on, as one for a message does, so it is never refused as a deadlock. */
  endsByItself?: boolean;
}

/**
 * Opens a wait of the calling agent or run, with no targets yet. It ends once the envelope is out, or else by `end`.
 * The root caller's waits are not recorded.
 */
export function openWait(
  { runtime, caller, afterReport }: Call,
  { tree = false, endsByItself = false }: WaitKind = {},
): { wait: Wait | null; end(): void } {
  if (!caller.node || runtime.sandboxed) return { wait: null, end() {} };
  const id = randomUUID();
  const lock = takeLock(runtime.home.lockFile(id), 1000);
  let ended = false;
  const end = (): void => {
    if (ended) return;
    ended = true;
    try {
      endWait(runtime, id);
    } finally {
      lock?.release();
    }
  };
  afterReport(end);
  return { wait: { id, waiter_id: caller.node.id, tree, for_mail: endsByItself }, end };
}

/** Records that the caller waits for these nodes. Returns what ends the wait early. */
export function beginWait(call: Call, ids: string[], kind?: WaitKind): () => void {
  if (ids.length === 0) return () => {};
  const { wait, end } = openWait(call, kind);
  if (wait) inBatches(call.runtime, ids, (targetIds) => ({ type: "WaitBegan", wait, targetIds }));
  return end;
}

/** A caller's wait for some agents. It streams their events. */
export class Watch {
  private readonly streamed = new Set<string>();
  private readonly trees = new Set<string>();

  /** Streams the events after `cursor`. */
  constructor(
    private readonly call: Call,
    private cursor: number = call.runtime.store.events.lastCursor(),
  ) {}

  /** Begins a wait for these nodes. With `streamOnly` no wait is recorded: the caller doesn't wait, or has begun to already. */
  add(ids: string[], { streamOnly = false, ...kind }: WaitKind & { streamOnly?: boolean } = {}): this {
    if (!streamOnly) beginWait(this.call, ids, kind);
    this.call.deltas?.want(ids, kind.tree ?? false);
    for (const id of ids) {
      if (kind.tree) this.trees.add(id);
      const agent = this.call.emit && this.call.runtime.store.agents.find(id);
      if (agent) this.announce(agent);
    }
    return this;
  }

  /** Streams the agent's events after `seq` that came before this watch. */
  replay(agent: AgentRow, seq: number): this {
    const { emit, runtime } = this.call;
    if (emit)
      for (const event of runtime.store.events.ofAgent(agent.id, seq)) if (event.cursor <= this.cursor) emit(event);
    return this;
  }

  until(done: () => boolean, limits: WaitLimits): Promise<WaitEnd> {
    const look = (): boolean => {
      // In this order, so that the events which led to the end are streamed before it.
      const finished = done();
      this.stream();
      return finished;
    };
    return until(this.call.runtime, look, { ...limits, bell: this.call.deltas?.bell });
  }

  private announce(agent: AgentRow): void {
    const { id, path, provider } = agent;
    if (this.streamed.has(id)) return;
    this.streamed.add(id);
    this.call.emit?.({ v: VERSION, kind: "handle", id, path, provider } satisfies Handle);
    this.call.deltas?.follow(agent);
  }

  private stream(): void {
    const { emit, deltas } = this.call;
    if (deltas) deltas.interleave(() => this.newEvents());
    else if (emit) for (const event of this.newEvents()) emit(event);
  }

  private newEvents(): AgentEvent[] {
    const { runtime } = this.call;
    const events = runtime.store.events.after(this.cursor);
    for (const root of this.trees) for (const agent of runtime.store.agents.descendantsOf(root)) this.announce(agent);
    this.cursor = events.at(-1)?.cursor ?? this.cursor;
    return events.filter((event) => this.streamed.has(event.agent_id));
  }
}
