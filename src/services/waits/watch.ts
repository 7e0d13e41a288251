import { VERSION } from "../../contract/envelope.js";
import type { Handle } from "../../contract/event.js";
import type { AgentRow } from "../../store/agents.js";
import type { Call } from "../runtime/call.js";
import { beginWait, type WaitKind } from "./open-wait.js";
import { until, type WaitEnd, type WaitLimits } from "./until.js";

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
    return until(this.call.runtime, look, limits);
  }

  private announce({ id, path, provider }: AgentRow): void {
    if (this.streamed.has(id)) return;
    this.streamed.add(id);
    this.call.emit?.({ v: VERSION, kind: "handle", id, path, provider } satisfies Handle);
  }

  private stream(): void {
    const { emit, runtime } = this.call;
    if (!emit) return;
    const events = runtime.store.events.after(this.cursor);
    for (const root of this.trees) for (const agent of runtime.store.agents.descendantsOf(root)) this.announce(agent);
    for (const event of events) if (this.streamed.has(event.agent_id)) emit(event);
    this.cursor = events.at(-1)?.cursor ?? this.cursor;
  }
}
