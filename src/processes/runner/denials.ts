import type { ToolUse } from "../../contract/blocked.js";
import { clipJson } from "../../contract/clip.js";
import { emit, type Tx } from "../../core/transaction/tx.js";
import type { TurnRow } from "../../store/turns.js";

export function recordDenial(tx: Tx, turn: TurnRow, { tool, input }: ToolUse): void {
  const denial = { tool, input: clipJson(input) };
  tx.store.turns.update(turn, { denied: [...turn.denied, denial] });
  emit(tx, turn, { type: "denied", data: denial });
}
