import type { Call } from "../../services/runtime/call.js";
import type { InputRow } from "../../store/inputs.js";
import type { KeyRow } from "../../store/keys.js";
import type { Tx } from "../transaction/tx.js";
import { nameOfStep } from "./keys.js";

// Each `inbox` of a run's command is a step, which keeps the letters that it handed over.

/** Null unless the caller is a run. */
export function stepOfReading(call: Call, pattern: string | undefined, peek: boolean): KeyRow | null {
  const name = nameOfStep(call, ["inbox", pattern, peek]);
  return name === null ? null : call.runtime.store.keys.lookUp(call.caller.scope, name);
}

/**
 * What the step read in an earlier execution, or null if it is to look for itself. One that found nothing looks again
 * where the run got no further, since the run may have stopped for want of that very mail.
 */
export function lettersOfStep({ runtime: { store } }: Call, step: KeyRow): InputRow[] | null {
  if (step.letter_ids === null) return null;
  if (step.letter_ids.length === 0 && !store.keys.anyAheadOf(step)) return null;
  return step.letter_ids.flatMap((id) => store.inputs.find(id) ?? []);
}

export function recordReading({ store }: Tx, step: KeyRow, letters: InputRow[]): void {
  const current = store.keys.lookUp(step.scope, step.key);
  if (current) store.keys.save({ ...current, letter_ids: letters.map(({ id }) => id) });
}
