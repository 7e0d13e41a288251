import { clip } from "../../contract/clip.js";
import type { AgentEvent } from "../../contract/event.js";
import { directoryOf } from "../../contract/path.js";
import type { Attributes, Span } from "../../contract/span.js";
import { sha256 } from "../../os/hash.js";
import { isoTime } from "../../os/time.js";
import { findProvider } from "../../providers/registry.js";
import type { AgentRow } from "../../store/agents.js";
import type { NodeRow } from "../../store/nodes.js";
import type { SpanRow } from "../../store/spans.js";
import type { TurnRow } from "../../store/turns.js";
import type { Call } from "../runtime/call.js";
import type { Runtime } from "../runtime/runtime.js";
import { resolveTargets } from "../targets/agents.js";
import { matchRunUnlessAgent } from "../targets/runs.js";

/** Collectors refuse large requests, and a prompt may have megabytes. */
const CONTENT_CHARS = 32_000;
/** OpenTelemetry's own default limit. */
const MAX_EVENTS = 128;

/** What a span has, whatever it is about. */
type SpanBase = Omit<Span, "name" | "kind" | "events">;

/** The spans of the target run or agents, and of their descendants. A span comes after its parent. */
export function traceOf(call: Call, target: string, content: boolean): Span[] {
  const { runtime } = call;
  const run = matchRunUnlessAgent(call, target);
  const roots = run ? [run] : resolveTargets(call, [target]);
  const { db, nodes, spans } = runtime.store;
  return db.snapshot(() => {
    const ids = new Set(roots.flatMap((root) => [root, ...nodes.descendantsOf(root.id)]).map(({ id }) => id));
    return [...ids]
      .flatMap((id) => spans.allOf(id))
      .sort((a, b) => a.id - b.id)
      .flatMap((row) => spansOf(runtime, row, content));
  });
}

/** With `content` they hold prompts, answers, error messages, and the input and output of tools. */
export function spansOf(runtime: Runtime, row: SpanRow, content: boolean): Span[] {
  const { nodes, turns } = runtime.store;
  const base: SpanBase = {
    trace_id: row.trace_id,
    span_id: row.span_id,
    parent_span_id: row.parent_span_id,
    status: row.error_code ? "error" : "unset",
    status_message: null,
    start_time: isoTime(row.started_at),
    // The clock may have been set back.
    end_time: isoTime(row.ended_at && Math.max(row.ended_at, row.started_at)),
    attributes: known({ "error.type": row.error_code }),
  };
  if (row.turn_id !== null) return turnSpans(runtime, base, turns.get(row.turn_id), content);
  return [runSpan(base, nodes.get(row.node_id), row.status ?? "running")];
}

function runSpan(base: SpanBase, run: NodeRow, status: string): Span {
  const workflow = directoryOf(run.path);
  return {
    name: `invoke_workflow ${workflow}`,
    kind: "internal",
    ...base,
    attributes: {
      "gen_ai.operation.name": "invoke_workflow",
      "gen_ai.workflow.name": workflow,
      "orcr.run.id": run.id,
      "orcr.run.path": run.path,
      "orcr.run.status": status,
      ...base.attributes,
    },
    events: [],
  };
}

/** The turn's span, then those of its tool calls. */
function turnSpans(runtime: Runtime, base: SpanBase, turn: TurnRow, content: boolean): Span[] {
  const agent = runtime.store.agents.get(turn.agent_id);
  const events = runtime.store.events.ofTurn(turn);
  const span: Span = {
    name: `invoke_agent ${agent.path}`,
    kind: "client",
    ...base,
    status_message: content && base.status === "error" ? (turn.error?.message ?? null) : null,
    attributes: {
      ...attributesOf(runtime, agent, turn),
      ...base.attributes,
      ...(content && messagesOf(runtime, turn)),
    },
    events: events.flatMap(milestoneOf).slice(0, MAX_EVENTS),
  };
  return [span, ...toolSpans(span, events, content)];
}

function attributesOf(runtime: Runtime, agent: AgentRow, turn: TurnRow): Attributes {
  return known({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.provider.name": findProvider(agent.provider, runtime.config)?.vendor ?? agent.provider,
    "gen_ai.agent.id": agent.id,
    "gen_ai.agent.name": agent.path,
    "gen_ai.conversation.id": agent.session_id,
    "gen_ai.request.model": agent.settings.model,
    "gen_ai.response.model": turn.model,
    "gen_ai.output.type": turn.options.schema && "json",
    "gen_ai.usage.input_tokens": turn.usage.input_tokens,
    "gen_ai.usage.cache_read.input_tokens": turn.usage.cached_input_tokens,
    "gen_ai.usage.output_tokens": turn.usage.output_tokens,
    "orcr.provider": agent.provider,
    "orcr.host": agent.host,
    "orcr.profile": agent.settings.profile,
    "orcr.cost_usd": turn.usage.unpriced_turns ? null : turn.usage.cost_usd,
    "orcr.turn.number": turn.number,
    "orcr.turn.status": turn.status,
    "orcr.turn.origin": turn.origin,
    "orcr.turn.delivery": turn.delivery,
    "orcr.turn.semantic_outcome": turn.semantic_outcome,
    "orcr.turn.queued_ms": turn.started_at && Math.max(turn.started_at - turn.created_at, 0),
  });
}

function messagesOf({ store }: Runtime, turn: TurnRow): Attributes {
  const parts = (text: string): object[] => [{ type: "text", content: clip(text, CONTENT_CHARS) }];
  const inputs = store.inputs.allOfTurn(turn).filter(({ kind }) => kind !== "interrupt");
  return known({
    "gen_ai.input.messages": JSON.stringify(inputs.map(({ text }) => ({ role: "user", parts: parts(text) }))),
    "gen_ai.output.messages":
      turn.text === null
        ? null
        : JSON.stringify([{ role: "assistant", parts: parts(turn.text), finish_reason: "stop" }]),
  });
}

/** The events that explain where a turn's time went, without their text. */
function milestoneOf(event: AgentEvent): Span["events"] {
  const milestone = (attributes: Attributes = {}): Span["events"] => [
    { name: `orcr.${event.type}`, time: event.at, attributes },
  ];
  switch (event.type) {
    case "blocked":
      return milestone({ "orcr.blocked.kind": event.data.kind });
    case "deferred":
      return milestone({ "orcr.deferred.until": event.data.until });
    case "transient_retry":
      return milestone({ "error.type": event.data.code, "orcr.deferred.until": event.data.until });
    case "fallback":
      return milestone({ "error.type": event.data.code, "orcr.fallback.from": event.data.provider });
    case "denied":
      return milestone({ "gen_ai.tool.name": event.data.tool });
    case "answer":
    case "retry":
      return milestone();
    default:
      return [];
  }
}

type EventOf<Type> = Extract<AgentEvent, { type: Type }>;

interface ToolCall {
  call: EventOf<"tool_call">;
  result: EventOf<"tool_result"> | null;
  /** When the process that made the call was given up, if that came before its result. */
  cutAt: string | null;
}

/** Each of these says that the process which made the earlier calls has gone. */
const CUTS: AgentEvent["type"][] = ["session", "deferred", "retry", "transient_retry", "fallback", "outcome"];

function toolSpans(turn: Span, events: AgentEvent[], content: boolean): Span[] {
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
