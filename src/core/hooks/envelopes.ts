import { type Envelope, envelope } from "../../contract/envelope.js";
import type { RunReport } from "../../contract/run.js";
import type { Turn } from "../../contract/turn.js";
import { redactionWarning } from "../../os/secrets/redactor.js";
import type { RunRow } from "../../store/runs.js";
import type { TurnRow } from "../../store/turns.js";
import { failureOf } from "../failures/run.js";
import type { Tx } from "../transaction/tx.js";
import { turnView } from "../views/agents.js";
import { runView, stepViews } from "../views/runs.js";

/** What `agent ask` would print now. If an `earlier` envelope's agent has gone on to another turn, it stays as it was. */
export function turnEnvelope(tx: Tx, turn: TurnRow, earlier: Envelope | null = null): Envelope {
  const warnings: string[] = [];
  const result = turnView({ runtime: tx, warn: (message) => warnings.push(message) }, turn);
  const agent = earlier && result.agent.turn_count > turn.number ? (earlier.result as Turn).agent : result.agent;
  return envelope("turn", { ...result, agent }, turn.error, warnings);
}

/** What `workflow wait` would print now. Its stdout is in a file, which the hook's worker reads. */
export function runEnvelope(tx: Tx, run: RunRow): Envelope {
  const result: RunReport = { run: runView(tx, run), steps: stepViews(tx, run), stdout: null, replayed: false };
  return envelope("run", result, failureOf(run), run.redacted.length > 0 ? [redactionWarning(run.redacted)] : []);
}
