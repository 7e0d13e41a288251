import type { AgentEvent } from "../../contract/event.js";
import type { Events } from "../../store/events.js";
import type { Call } from "../call.js";
import { targetMatcher, targetPrefix } from "../targets.js";

const PAGE = 1000;
/** The events of up to this many agents are found faster through their paths than by reading the whole log. */
const FEW_AGENTS = 1000;

/** Reads the events of the agents that a target matches, or of all, in the store's order. */
export class EventReader {
  /** Everything up to here has been given or passed over. */
  cursor = 0;
  private readonly log: Events;
  private readonly matches: (event: AgentEvent) => boolean = () => true;
  private readonly prefix: string | null = null;

  constructor(call: Call, target: string | undefined) {
    const { events, nodes } = call.runtime.store;
    this.log = events;
    if (target === undefined) return;
    const [matcher, prefix] = [targetMatcher(call, target), targetPrefix(call, target)];
    this.matches = ({ agent_id, path }) => matcher({ id: agent_id, path });
    if (!nodes.exceedUnder(prefix, FEW_AGENTS)) this.prefix = prefix;
  }

  /** The cursor that the newest `count` events come after. */
  startOfNewest(count: number): number {
    let start = this.log.lastCursor();
    for (let end = start + 1, left = count; ; ) {
      const page = this.log.before(end, PAGE, this.prefix);
      for (const event of page) {
        end = event.cursor;
        if (!this.matches(event)) continue;
        start = end - 1;
        if (--left === 0) return start;
      }
      if (page.length < PAGE) return start;
    }
  }

  /** Those past the cursor, which moves on as they are taken. */
  *next(): Generator<AgentEvent> {
    for (const last = this.log.lastCursor(); this.cursor < last; ) {
      const page = this.log.after(this.cursor, PAGE, last - this.cursor > PAGE ? this.prefix : null);
      for (const event of page) {
        this.cursor = event.cursor;
        if (this.matches(event)) yield event;
      }
      if (page.length < PAGE) this.cursor = Math.max(this.cursor, last);
    }
  }
}
