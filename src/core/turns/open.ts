import { clip } from "../../contract/clip.js";
import { UNKNOWN_USAGE } from "../../contract/usage.js";
import type { AgentRow } from "../../store/agents.js";
import type { TurnOptions, TurnRow } from "../../store/turns.js";
import { conceal, redact } from "../secrets/redaction.js";
import { moveAgent } from "../states/agent.js";
import { openSpan } from "../tracing/spans.js";
import { log, type Tx } from "../transaction/tx.js";

const TASK_CHARS = 200;

export const PLAIN_TURN: TurnOptions = {
  schema: null,
  check: null,
  retries: 0,
  on_limit: "fail",
  timeout_ms: null,
};

interface NewTurn {
  origin: TurnRow["origin"];
  /** What it is about; only the start is kept here. */
  text: string;
  options: TurnOptions;
  /** The span that it goes under. */
  traceparent?: string | null;
  hook_depth?: number;
}

/** Queues the agent's next turn. It has no open one. */
export function openTurn(
  tx: Tx,
  agent: AgentRow,
  { origin, text, options, traceparent, hook_depth = 0 }: NewTurn,
): TurnRow {
  const { turns } = tx.store;
  const task = clip(redact(tx, agent.id, text).value.trimStart(), TASK_CHARS);
  const check = options.check && conceal(tx, agent.id, options.check);
  const timeout_ms = options.timeout_ms ?? agent.settings.timeout_ms;
  const id = turns.insert({
    agent_id: agent.id,
    number: (turns.newestOf(agent.id)?.number ?? 0) + 1,
    status: "queued",
    origin,
    continuity: agent.session_id === null ? "new" : null,
    created_at: tx.now,
    time_left_ms: timeout_ms,
    task,
    hook_depth,
    usage: UNKNOWN_USAGE,
    options: { ...options, check, timeout_ms },
  });
  const turn = turns.get(id);
  openSpan(tx, agent.id, traceparent ?? null, id);
  log(tx, turn, { type: "turn", data: { origin, task } });
  moveAgent(tx, agent.id, ["ended", "lost"].includes(agent.status) ? "Resumed" : "TurnQueued");
  return turn;
}
