import type { Store } from "../store/store.js";
import type { WaitRow } from "../store/waits.js";

/** The nodes that this one is waiting for right now. */
export function awaitedBy(store: Store, waiterId: string): string[] {
  return store.waits.of(waiterId).flatMap((wait) => coveredBy(store, wait));
}

export function coveredBy(store: Store, { target_id, tree }: Pick<WaitRow, "target_id" | "tree">): string[] {
  return tree ? [target_id, ...store.nodes.descendantsOf(target_id).map((node) => node.id)] : [target_id];
}

/** Whether any of `from` is `goal`, or waits for it, directly or through others. */
export function leadsTo(store: Store, from: string[], goal: string): boolean {
  const reached = new Set(from);
  for (const id of reached) for (const next of awaitedBy(store, id)) reached.add(next);
  return reached.has(goal);
}
