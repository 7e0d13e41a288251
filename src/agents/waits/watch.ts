import { randomUUID } from "node:crypto";
import { VERSION } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import type { Handle } from "../../contract/event.js";
import { type Lock, takeLock } from "../../os/lock.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { WaitRow } from "../../store/waits.js";
import type { Call } from "../call.js";
import { transition } from "../transition.js";
import { endWait } from "./end-wait.js";
import { type Patience, until, type WaitEnd } from "./until.js";
import { coveredBy, leadsTo } from "./wait-graph.js";

/**
 * A caller's wait for some agents. It streams their events, and if the caller is itself an agent, lends them its
 * slot and refuses a wait that could never end. Hold it with `using`.
 */
export class Watch implements Disposable {
  private readonly streamed = new Set<string>();
  private readonly trees = new Set<string>();
  private lent: { id: string; lock: Lock | null } | null = null;

  /** Streams the events after `cursor`. */
  constructor(
    private readonly call: Call,
    private cursor: number = call.runtime.store.events.lastCursor(),
  ) {}

  /**
   * With `tree` the nodes' descendants are awaited too, those yet to start included. `passive` only streams.
   * `forMail` awaits a message from them rather than their end, and is never refused.
   */
  add(nodes: NodeRow[], { tree = false, passive = false, forMail = false } = {}): this {
    const { runtime, caller } = this.call;
    if (caller.node && !passive && !runtime.sandboxed && nodes.length > 0)
      this.record(caller.node, nodes, { tree, for_mail: forMail });
    for (const node of nodes) {
      if (tree) this.trees.add(node.id);
      const agent = this.call.emit && runtime.store.agents.find(node.id);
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

  until(done: () => boolean, patience: Patience): Promise<WaitEnd> {
    const look = (): boolean => {
      // In this order, so that the events which led to the end are streamed before it.
      const finished = done();
      this.stream();
      return finished;
    };
    return until(this.call.runtime, look, patience);
  }

  [Symbol.dispose](): void {
    if (!this.lent) return;
    const { id, lock } = this.lent;
    this.lent = null;
    try {
      transition(this.call.runtime, (tx) => endWait(tx, id));
    } finally {
      lock?.release();
    }
  }

  private record(waiter: NodeRow, nodes: NodeRow[], how: Pick<WaitRow, "tree" | "for_mail">): void {
    const { runtime } = this.call;
    const id = this.lent?.id ?? randomUUID();
    this.lent ??= { id, lock: takeLock(runtime.home.lockFile(id), 1000) };
    try {
      transition(runtime, ({ store }) => {
        for (const node of nodes) {
          const wait = { id, waiter_id: waiter.id, target_id: node.id, ...how };
          if (!how.for_mail && leadsTo(store, coveredBy(store, wait), waiter.id)) throw deadlock(waiter, node);
          store.waits.insert(wait, "REPLACE");
        }
      });
    } catch (thrown) {
      // In `using watch = new Watch(call).add(…)` no one holds it yet.
      this[Symbol.dispose]();
      throw thrown;
    }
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

function deadlock(waiter: NodeRow, target: NodeRow): OrcrError {
  const how = target.id === waiter.id ? "itself" : `${target.path}, which in turn waits for it`;
  return new OrcrError("invalid_state", `${waiter.path} would wait for ${how}, and never return.`, {
    hint: "Use `orcr agent send`, which doesn't wait, or end this turn so that the other can go on.",
    details: { waiter: waiter.path, target: target.path },
  });
}
