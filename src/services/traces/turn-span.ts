import { clip } from "../../contract/clip.js";
import type { AgentEvent } from "../../contract/event.js";
import type { Attributes, Span } from "../../contract/span.js";
import { builtInProvider } from "../../providers/registry.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnRow } from "../../store/turns.js";
import type { Runtime } from "../runtime/runtime.js";
import { known, toolSpans } from "./tool-spans.js";

/** Collectors refuse large requests, and a prompt may have megabytes. */
const CONTENT_CHARS = 32_000;
/** OpenTelemetry's own default limit. */
const MAX_EVENTS = 128;

/** What a span has, whatever it is about. */
export type SpanBase = Omit<Span, "name" | "kind" | "events">;

/** The turn's span, then those of its tool calls. */
export function turnSpans(runtime: Runtime, base: SpanBase, turn: TurnRow, content: boolean): Span[] {
  const agent = runtime.store.agents.get(turn.agent_id);
  const events = runtime.store.events.ofTurn(turn);
  const span: Span = {
    name: `invoke_agent ${agent.path}`,
    kind: "client",
    ...base,
    status_message: content && base.status === "error" ? (turn.error?.message ?? null) : null,
    attributes: { ...attributesOf(agent, turn), ...base.attributes, ...(content && messagesOf(runtime, turn)) },
    events: events.flatMap(milestoneOf).slice(0, MAX_EVENTS),
  };
  return [span, ...toolSpans(span, events, content)];
}

function attributesOf(agent: AgentRow, turn: TurnRow): Attributes {
  return known({
    "gen_ai.operation.name": "invoke_agent",
    "gen_ai.provider.name": builtInProvider(agent.provider)?.vendor ?? agent.provider,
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
    "orcr.cost_usd": turn.usage.cost_usd,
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
    case "denied":
      return milestone({ "gen_ai.tool.name": event.data.tool });
    case "answer":
    case "retry":
      return milestone();
    default:
      return [];
  }
}
