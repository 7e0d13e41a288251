import { randomUUID } from "node:crypto";
import { OrcrError, systemCode } from "../../contract/errors.js";
import { type Applied, apply, type Event, type EventType, type Result } from "../../core/apply.js";
import type { Effect } from "../../core/transaction/effects.js";
import { perform } from "./effects.js";
import { type Runtime, writable } from "./runtime.js";
import { spareRunnerToken } from "./spare-runner.js";

/** How many nodes one transaction changes at most. Each takes a fifth of a millisecond or so. */
export const NODES_AT_ONCE = 250;

/** Has the core apply the event in one transaction, and then performs the effects that it returned. */
export function dispatch<Type extends EventType>(runtime: Runtime, event: Event<Type>): Result<Type> {
  return commit(runtime, () => applyNow(runtime, event)).result;
}

/** Gives the result that the event would have, or throws its refusal, and changes nothing. */
export function preview<Type extends EventType>(runtime: Runtime, event: Event<Type>): Result<Type> {
  return commit(runtime, () => ({ ...writable(runtime).db.dryRun(() => applyNow(runtime, event)), effects: [] }))
    .result;
}

/** Runs a transaction, and performs its effects once it has committed. */
export function commit<Outcome extends { effects: Effect[] }>(runtime: Runtime, transaction: () => Outcome): Outcome {
  const { vault } = writable(runtime);
  let outcome: Outcome;
  try {
    outcome = transaction();
  } finally {
    // After a failed commit this deletes what was written ahead. It comes first, so a woken waiter finds the new files.
    if (vault.hasChanges) tryLater(() => vault.finishChanges());
  }
  for (const effect of outcome.effects) tryLater(() => perform(runtime, effect));
  return outcome;
}

export function applyNow<Type extends EventType>(runtime: Runtime, event: Event<Type>): Applied<Type> {
  const { home, provider } = runtime;
  return writable(runtime).db.write(() =>
    apply(
      {
        store: writable(runtime),
        home,
        provider,
        newId: () => randomUUID(),
        room: NODES_AT_ONCE,
        spareRunner: spareRunnerToken(),
      },
      Date.now(),
      event,
    ),
  );
}

/** The change has committed, so a fault of the machine's must not fail it. The sweep does what is left undone. */
function tryLater(effect: () => void): void {
  try {
    effect();
  } catch (thrown) {
    if (!(thrown instanceof OrcrError || systemCode(thrown))) throw thrown;
  }
}
