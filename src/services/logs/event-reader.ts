import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { toFailure } from "../../contract/errors.js";
import { type AgentEvent, eventSchema } from "../../contract/event.js";
import type { PathFilter } from "../../contract/pattern.js";
import type { Stretch } from "../../store/events.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import { targetFilter, targetMatcher } from "../targets/agents.js";
import { until } from "../waits/until.js";

export const LISTED_EVENTS = 1000;
const PAGE = 1000;
/** The events of up to this many agents are found faster through their ids than by reading the whole log. */
const FEW_AGENTS = 1000;
/** The log is read in order for as long as this many events of each page are wanted. */
const DENSE = PAGE / 10;

export const eventsResult = resultKind("events", () => ({
  events: z.array(eventSchema).describe("Empty with --follow, which has streamed them."),
  cursor: z.number().int().describe("Pass it as --since to get what comes next."),
}));

/** Gives the events after `since`, or else the newest. With `follow` they are only streamed. */
export async function readEvents(
  call: Call,
  query: { pattern?: string; since?: number; limit?: number; follow?: boolean; wait?: number },
): ReportOf<typeof eventsResult> {
  const { pattern, since, limit = LISTED_EVENTS, follow, wait } = query;
  const { runtime, signal, emit } = call;
  const reader = new EventReader(call, pattern);
  reader.cursor = since ?? reader.startOfNewest(limit);
  const events: AgentEvent[] = [];
  const readOn = (): boolean => {
    for (const event of reader.next()) {
      emit?.(event);
      if (!follow && events.push(event) === limit) break;
    }
    return events.length > 0;
  };
  const end = await until(runtime, readOn, { waitMs: wait ?? (follow ? null : 0), signal });
  return { result: { events, cursor: reader.cursor }, error: end === "aborted" ? toFailure(signal.reason) : null };
}

/** Reads the events of the agents that a target matches, or of all, in the store's order. */
class EventReader {
  /** Everything up to here has been given or passed over. */
  cursor = 0;
  private readonly store: StoreReader;
  private readonly matches: ReturnType<typeof targetMatcher> = () => true;
  private readonly filter: PathFilter | null = null;
  /** The agents that match, of the nodes up to that ordinal. */
  private found: { upTo: number; ids: string[] } | null = null;

  constructor(call: Call, target: string | undefined) {
    this.store = call.runtime.store;
    if (target === undefined) return;
    this.matches = targetMatcher(call, target);
    this.filter = targetFilter(call, target);
  }

  /** The cursor that the newest `count` events come after. */
  startOfNewest(count: number): number {
    let start = this.store.events.lastCursor();
    let left = count;
    for (const { cursor } of this.wanted({ after: 0, before: start + 1, order: "DESC" })) {
      start = cursor - 1;
      if (--left === 0) break;
    }
    return start;
  }

  /** Yields the matching events after the cursor, and advances it. */
  *next(): Generator<AgentEvent> {
    // An agent that starts from now on may be overlooked, so what comes after `last` is left to the next call.
    const last = this.store.events.lastCursor();
    if (last <= this.cursor) return;
    for (const event of this.wanted({ after: this.cursor, before: last + 1, order: "ASC" })) {
      this.cursor = event.cursor;
      yield event;
    }
    this.cursor = last;
  }

  /** Reads the log in order while that pays, and then only the events of the agents that match. */
  private *wanted(whole: Stretch): Generator<AgentEvent> {
    const { events } = this.store;
    const rest = { ...whole };
    let inOrder = rest.before - rest.after <= PAGE || this.mayBeDense();
    while (inOrder) {
      const page = events.within(rest, PAGE);
      const wanted = page.filter(({ agent_id, path }) => this.matches({ id: agent_id, path }));
      yield* wanted;
      const end = page[PAGE - 1];
      if (!end) return;
      rest[rest.order === "ASC" ? "after" : "before"] = end.cursor;
      inOrder = wanted.length >= DENSE;
    }
    const cursors = events.cursorsOf(this.agentIds(), rest);
    for (let at = 0; at < cursors.length; at += PAGE) yield* events.at(cursors.slice(at, at + PAGE), rest.order);
  }

  private mayBeDense(): boolean {
    const { filter } = this;
    if (this.found) return false;
    // With no index to count the agents by, it is quicker to try a page of the log.
    if (!filter?.prefix && !filter?.name) return true;
    return this.store.nodes.passing(filter, FEW_AGENTS).length === FEW_AGENTS;
  }

  private agentIds(): string[] {
    const { nodes } = this.store;
    const upTo = nodes.lastOrdinal();
    if (this.found?.upTo !== upTo) {
      const agents = nodes.passing(this.filter ?? { prefix: "" }).filter(this.matches);
      this.found = { upTo, ids: agents.map(({ id }) => id) };
    }
    return this.found.ids;
  }
}
