import type { AgentEvent } from "../../contract/event.js";
import type { Attributes, Span } from "../../contract/span.js";
import { sha256 } from "../../os/hash.js";

type EventOf<Type> = Extract<AgentEvent, { type: Type }>;

interface ToolCall {
  call: EventOf<"tool_call">;
  result: EventOf<"tool_result"> | null;
  /** When the process that made the call was given up, if that came before its result. */
  cutAt: string | null;
}

/** Each of these says that the process which made the earlier calls has gone. */
const CUTS: AgentEvent["type"][] = ["session", "deferred", "retry", "outcome"];

export function toolSpans(turn: Span, events: AgentEvent[], content: boolean): Span[] {
  return pairUp(events).map(({ call, result, cutAt }) => {
    const error = result ? (result.data.is_error ? "tool_error" : null) : cutAt && "no_result";
    return {
      name: `execute_tool ${call.data.name}`,
      kind: "internal",
      trace_id: turn.trace_id,
      span_id: sha256(`${turn.span_id} ${call.seq}`).slice(0, 16),
      parent_span_id: turn.span_id,
      status: error ? "error" : "unset",
      status_message: null,
      start_time: call.at,
      end_time: result?.at ?? cutAt,
      attributes: known({
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": call.data.name,
        "gen_ai.tool.call.id": call.data.id,
        "error.type": error,
        ...(content && {
          "gen_ai.tool.call.arguments": JSON.stringify(call.data.input),
          "gen_ai.tool.call.result": result?.data.output,
        }),
      }),
      events: [],
    };
  });
}

function pairUp(events: AgentEvent[]): ToolCall[] {
  const calls: ToolCall[] = [];
  const latest = new Map<string, ToolCall>();
  let sinceCut = 0;
  for (const event of events) {
    if (event.type === "tool_call") {
      const call = { call: event, result: null, cutAt: null };
      calls.push(call);
      latest.set(event.data.id, call);
    } else if (event.type === "tool_result") {
      const call = latest.get(event.data.id);
      if (call) call.result ??= event;
    } else if (CUTS.includes(event.type)) {
      for (const call of calls.slice(sinceCut)) call.cutAt = event.at;
      sinceCut = calls.length;
    }
  }
  return calls;
}

/** Drops the attributes that have no value. */
export function known(attributes: Record<string, Attributes[string] | null | undefined>): Attributes {
  return Object.fromEntries(
    Object.entries(attributes).filter((entry): entry is [string, Attributes[string]] => (entry[1] ?? null) !== null),
  );
}
