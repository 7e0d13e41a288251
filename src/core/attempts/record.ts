import { relative } from "node:path";
import type { Activity } from "../../contract/agent.js";
import { clip, clipJson } from "../../contract/clip.js";
import { type Failure, messageOf, toFailure } from "../../contract/errors.js";
import type { EventBody } from "../../contract/event.js";
import { LIMITS } from "../../contract/limits.js";
import type { SessionEvent, ToolUse } from "../../contract/session.js";
import { isUnder } from "../../os/files.js";
import type { Redactor } from "../../os/secrets/redactor.js";
import { isStoreFault } from "../../store/database.js";
import type { TurnRow } from "../../store/turns.js";
import { checkGuards } from "../limits/guards.js";
import { recordQuota } from "../outages/quotas.js";
import { redact, redactorOf } from "../secrets/redaction.js";
import { type AgentAndTurn, log, type Tx } from "../transaction/tx.js";
import { blockTurn, unblockTurn } from "../turns/block.js";
import { recordDelivered, recordSession, recordUndelivered } from "./delivery.js";
import { activeRows, type Progress } from "./progress.js";
import { recordUnreported, recordUsage } from "./usage.js";

// Records what a provider reports while it works on a turn.

export type TurnEvent = Exclude<SessionEvent, { type: "ended" | "alive" | "busy" | "delta" }>;

/** The turn's outcome is still true if one of these can't be recorded. Losing any other fails the turn. */
const NARRATION: TurnEvent["type"][] = ["activity", "message", "tool_call", "tool_result", "notice", "quota"];

/** `stop` is set if the events show that the turn must not go on. The runner then reports `AttemptFailed`. */
export function recordEvents(
  tx: Tx,
  report: { progress: Progress; events: TurnEvent[] },
): { progress: Progress; stop?: Failure } {
  const progress = structuredClone(report.progress);
  const read = (): AgentAndTurn | null => activeRows(tx.store, progress.attemptId);
  let redactor: Redactor | undefined;
  let fault: Failure | undefined;
  let rows = read();
  const recordOne = (before: AgentAndTurn, original: TurnEvent): Failure | null => {
    // `blockTurn` redacts a question itself, and keeps the original for the answer.
    const event = original.type === "blocked" ? original : redact(tx, before.agent.id, original, redactor).value;
    const refusal = record(tx, progress, before, event);
    rows = read();
    return refusal ?? (rows && checkGuards(tx, rows, event));
  };
  for (const event of report.events) {
    const before = rows;
    if (!before) break;
    redactor ??= redactorOf(tx.store, before.agent.id);
    try {
      const stop = tx.store.db.savepoint(() => recordOne(before, event));
      if (stop) return { progress, stop };
    } catch (thrown) {
      if (isStoreFault(thrown)) throw thrown;
      const reason = redactor.redact(messageOf(thrown));
      const message = clip(`orcr could not record a ${event.type}, which is only in the transcript: ${reason}`);
      if (NARRATION.includes(event.type)) narrate(tx, progress, before.turn, { type: "notice", data: { message } });
      else fault ??= toFailure(thrown);
    }
  }
  return { progress, stop: fault };
}

function record(tx: Tx, progress: Progress, rows: AgentAndTurn, event: TurnEvent): Failure | null {
  const { agents, turns } = tx.store;
  const { agent, turn } = rows;
  const doing = (kind: Activity["kind"], detail: string | null = null): unknown =>
    agents.update(agent, { activity: { kind, detail } });
  const tell = (entry: EventBody): void => narrate(tx, progress, turn, entry);
  recordUnreported(tx, rows, progress, event);
  switch (event.type) {
    case "ready":
      progress.ready = true;
      break;
    case "session":
      return recordSession(tx, progress, rows, event);
    case "model":
      turns.update(turn, { model: event.model });
      break;
    case "awaiting": {
      const waits = event.commands.length > 0;
      turns.update(turn, { text: waits ? event.text : null });
      if (waits) doing("waiting_for_background", clip(event.commands.join(", ")));
      else doing("thinking");
      break;
    }
    case "delivered":
      recordDelivered(tx, progress, rows, event.messageId);
      break;
    case "undelivered":
      recordUndelivered(tx, progress, turn, event.messageId);
      break;
    case "activity":
      doing(event.activity);
      break;
    case "message":
      tell({ type: "message", data: { text: clip(event.text) } });
      break;
    case "tool_call":
      doing("tool", event.name);
      tell({ type: "tool_call", data: { id: event.id, name: event.name, input: clipJson(event.input) } });
      break;
    case "tool_result":
      doing("thinking");
      tell({ type: "tool_result", data: { id: event.id, is_error: event.isError, output: clip(event.output) } });
      break;
    case "notice":
      tell({ type: "notice", data: { message: clip(event.message) } });
      break;
    case "file_changed": {
      const { cwd } = agent.settings;
      const file = isUnder(event.path, cwd) ? relative(cwd, event.path) : event.path;
      turns.addEntry(turn, "files_changed", file);
      break;
    }
    case "denied":
      recordDenial(tx, turn, event);
      break;
    case "usage":
      return recordUsage(tx, rows, progress, event);
    case "request":
      turns.update(turn, { requests: progress.before.requests + event.number });
      break;
    case "quota":
      recordQuota(tx, agent, event.windows);
      break;
    case "memo":
      agents.update(agent, { memo: event.memo });
      break;
    case "blocked":
      progress.asking = true;
      blockTurn(tx, turn, "InputNeeded", { blocked: event.blocked });
      break;
    case "unblocked":
      progress.asking = false;
      if (turn.status === "blocked") unblockTurn(tx, turn, "RequestWithdrawn");
      break;
  }
  return null;
}

export function recordDenial(tx: Tx, turn: TurnRow, { tool, input }: ToolUse): void {
  const denial = { tool, input: clipJson(input) };
  log(tx, turn, { type: "denied", data: denial });
  tx.store.turns.addEntry(turn, "denied", denial);
}

/** Logs an entry, up to the limit for one attempt. */
function narrate(tx: Tx, progress: Progress, turn: TurnRow, entry: EventBody): void {
  const left = LIMITS.events_per_attempt - progress.logged++;
  if (left > 0) log(tx, turn, entry);
  if (left === 0)
    log(tx, turn, { type: "notice", data: { message: "Too many events; the rest are only in the transcript." } });
}
