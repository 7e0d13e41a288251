import { launchHooks } from "./hooks/hooks.js";
import { RULES } from "./rules.js";
import { admit } from "./scheduling/admission.js";
import type { Effect } from "./transaction/effects.js";
import { configOf, type Tx } from "./transaction/tx.js";

/** What the rules are given besides the event. The simulation passes its own. */
export interface Dependencies extends Pick<Tx, "store" | "home" | "provider" | "newId" | "room" | "spareRunner"> {}

export type EventType = keyof typeof RULES;
type Rule<Type extends EventType> = (typeof RULES)[Type];

/** An event is its type, with the fields that its rule takes. */
export type Event<Type extends EventType> = { type: Type } & (Rule<Type> extends (
  tx: Tx,
  fields: infer Fields,
) => unknown
  ? Fields
  : never);
export type Result<Type extends EventType> = ReturnType<Rule<Type>>;

export interface Applied<Type extends EventType> {
  result: Result<Type>;
  effects: Effect[];
  /** The first job that it has added to the backlog, which may be unfinished. */
  job: number | null;
}

/**
 * Every change to what orcr records goes through here, except the alarm's and the slices' own notes in `meta`. In one
 * transaction it runs the event's rule, and then starts the turns and hooks that there is now room for. If a rule throws, nothing
 * has changed. The caller performs the effects afterwards.
 */
export function apply<Type extends EventType>(
  { store, ...dependencies }: Dependencies,
  now: number,
  event: Event<Type>,
): Applied<Type> {
  const rule = RULES[event.type as Type] as (tx: Tx, event: unknown) => Result<Type>;
  return store.db.write(() =>
    store.vault.withWriteAhead(() => {
      const tx: Tx = { ...dependencies, store, now, config: configOf(store), effects: [], job: null };
      const result = rule(tx, event);
      admit(tx);
      launchHooks(tx);
      return { result, effects: [{ type: "WakeWaiters" }, ...tx.effects, { type: "SetAlarm" }], job: tx.job };
    }),
  );
}
