import type { ManagedAgent } from "../../contract/agent.js";
import type { Loop } from "../../contract/loop.js";
import { absolutePath, isPattern, isWithin } from "../../contract/path.js";
import type { Run } from "../../contract/run.js";
import type { Blocked } from "../../contract/session.js";
import type { Tree } from "../../contract/tree.js";
import { currentAgentView } from "../../core/views/agents.js";
import { runView } from "../../core/views/runs.js";
import { endedStamps, liveStamps, type NodeStamp, storeStamp } from "../../store/stamps.js";
import { loopView } from "../runs/views.js";
import type { Call } from "../runtime/call.js";
import { targetMatcher } from "../targets/agents.js";
import { byPath } from "./rows.js";

/** How long what has ended stays in view, so that a failure doesn't vanish the moment it happens. */
export const LINGER_MINUTES = 5;
export const ENDED_LIMIT = 1000;

export interface TreeOptions {
  pattern?: string;
  /** Also what ended longer ago. */
  all?: boolean;
}

interface CachedAgent {
  stamp: NodeStamp;
  agent: ManagedAgent;
  blocked: Blocked | null;
}

/** Reads the tree, again and again if need be: only the agents that have changed are read anew. */
export class TreeReader {
  private readonly matches: Matcher;
  private cache = new Map<string, CachedAgent>();
  private valid = { stamp: null as string | null, until: 0 };

  constructor(
    private readonly call: Call,
    private readonly options: TreeOptions,
  ) {
    this.matches = matcher(call, options.pattern);
  }

  isStale(): boolean {
    return Date.now() >= this.valid.until || storeStamp(this.call.runtime.store.db) !== this.valid.stamp;
  }

  read(): Tree {
    const { runtime } = this.call;
    const { db } = runtime.store;
    // Taken first, so that a write during the read makes it stale.
    const stamp = storeStamp(db);
    const lingerMs = this.options.all ? Number.POSITIVE_INFINITY : LINGER_MINUTES * 60_000;
    return db.snapshot(() => {
      const ended = endedStamps(db, Date.now() - lingerMs).filter(this.matches);
      const nodes = byPath([...liveStamps(db).filter(this.matches), ...ended.slice(0, ENDED_LIMIT)]);
      const agents = nodes.filter(({ kind }) => kind === "agent").map((node) => this.readAgent(node));
      const runs = nodes
        .filter(({ kind }) => kind === "run")
        .map(({ id }) => runView(runtime, runtime.store.runs.get(id)));
      this.cache = new Map(agents.map((one) => [one.stamp.id, one]));
      this.valid = { stamp, until: (ended.at(-1)?.ended_at ?? Number.POSITIVE_INFINITY) + lingerMs };
      return {
        agents: agents.map(({ agent }) => agent),
        runs,
        loops: this.loopsBeside(runs),
        needs_input: agents.flatMap(({ agent: { id, path }, blocked }) => (blocked ? [{ id, path, blocked }] : [])),
        truncated: ended.length > ENDED_LIMIT,
      };
    });
  }

  /** A loop that has ended stays for as long as one of its runs does. */
  private loopsBeside(runs: Run[]): Loop[] {
    const { runtime } = this.call;
    return runtime.store.loops
      .list()
      .filter(({ id, name }) => this.matches({ id, path: name }))
      .filter(({ name, status }) => status !== "ended" || this.options.all || runs.some(({ loop }) => loop === name))
      .map((loop) => loopView(runtime, loop));
  }

  private readAgent(stamp: NodeStamp): CachedAgent {
    const { runtime } = this.call;
    const old = this.cache.get(stamp.id);
    const same = old?.stamp.seq === stamp.seq && old.stamp.parent_id === stamp.parent_id;
    if (same && !changesWithoutEvent(old.agent)) return old;
    const agent = currentAgentView(runtime, stamp.id);
    const turn = agent.status === "blocked" ? runtime.store.turns.newestOf(agent.id) : null;
    return { stamp, agent, blocked: turn?.blocked ?? null };
  }
}

/** An agent's activity, or the reason that it is queued, can change without an event. */
function changesWithoutEvent({ status, activity }: ManagedAgent): boolean {
  return status === "working" || (status === "queued" && activity?.kind !== "waiting_for_slot");
}

type Matcher = (node: { id: string | null; path: string }) => boolean;

/** In a tree, a plain path also means all that is below it. */
function matcher(call: Call, pattern: string | undefined): Matcher {
  if (pattern === undefined || pattern === "/") return () => true;
  const target = pattern.replace(/\/$/, "");
  const matches = targetMatcher(call, target);
  const folder = absolutePath(target, call.caller);
  return isPattern(target) ? matches : (node) => matches(node) || isWithin(node.path, folder);
}
