import { z } from "zod/v3";
import { type ReportOf, resultKind } from "../../contract/envelope.js";
import { toFailure } from "../../contract/errors.js";
import { type AgentEvent, eventSchema } from "../../contract/event.js";
import type { StoreReader } from "../../store/store.js";
import type { Call } from "../runtime/call.js";
import { targetMatcher, targetPrefix } from "../views/targets.js";
import { until } from "../waits/until.js";

export const LISTED_EVENTS = 1000;
const PAGE = 1000;
/** The events of up to this many agents are found faster through their ids than by reading the whole log. */
const FEW_AGENTS = 1000;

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
  private readonly prefix: string | null = null;

  constructor(call: Call, target: string | undefined) {
    this.store = call.runtime.store;
    if (target === undefined) return;
    this.matches = targetMatcher(call, target);
    this.prefix = targetPrefix(call, target);
  }

  /** The cursor that the newest `count` events come after. */
  startOfNewest(count: number): number {
    const { events } = this.store;
    let start = events.lastCursor();
    const agents = this.agentsToRead();
    for (let end = start + 1, left = count; ; ) {
      const page = events.before(end, PAGE, agents.next().value);
      for (const event of page) {
        end = event.cursor;
        if (!this.isWanted(event)) continue;
        start = end - 1;
        if (--left === 0) return start;
      }
      if (page.length < PAGE) return start;
    }
  }

  /** Yields the matching events after the cursor, and advances it. */
  *next(): Generator<AgentEvent> {
    const { events } = this.store;
    const last = events.lastCursor();
    const agents = this.agentsToRead();
    while (this.cursor < last) {
      const among = last - this.cursor > PAGE ? agents.next().value : null;
      // An agent that starts after this call is not among the ids, so what comes after `last` is left to the next.
      const page = events.after(this.cursor, PAGE, among).filter(({ cursor }) => cursor <= last);
      for (const event of page) {
        this.cursor = event.cursor;
        if (this.isWanted(event)) yield event;
      }
      if (page.length < PAGE) this.cursor = last;
    }
  }

  private isWanted({ agent_id, path }: AgentEvent): boolean {
    return this.matches({ id: agent_id, path });
  }

  /** Yields the ids to filter each page by, or null for no filter. If many agents match, the first page has none. */
  private *agentsToRead(): Generator<string[] | null, never> {
    const { prefix } = this;
    const { nodes } = this.store;
    if (prefix !== null && nodes.exceedUnder(prefix, FEW_AGENTS)) yield null;
    const matching = prefix === null ? null : nodes.under(prefix).filter(this.matches);
    const ids = matching && matching.length <= FEW_AGENTS ? matching.map(({ id }) => id) : null;
    for (;;) yield ids;
  }
}
