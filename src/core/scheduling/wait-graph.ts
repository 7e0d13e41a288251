import type { StoreReader } from "../../store/store.js";
import type { WaitRow } from "../../store/waits.js";

/** The nodes that this one is waiting for right now: directly, through others, or as a team's turns that come first. */
export function awaitedBy(store: StoreReader, waiterId: string): string[] {
  const reached = reach(store, [waiterId], () => true);
  reached.delete(waiterId);
  return [...reached, ...store.turns.teammatesAheadOf([...reached])];
}

export function coveredBy(store: StoreReader, { target_id, tree }: Pick<WaitRow, "target_id" | "tree">): string[] {
  return tree ? [target_id, ...store.nodes.descendantsOf(target_id).map((node) => node.id)] : [target_id];
}

/** Whether any of `from` is `goal`, or can't go on before `goal` has finished. */
export function leadsTo(store: StoreReader, from: string[], goal: string): boolean {
  return reach(store, from, (wait) => !wait.for_mail).has(goal);
}

function reach(store: StoreReader, from: string[], follows: (wait: WaitRow) => boolean): Set<string> {
  const reached = new Set(from);
  for (const id of reached) {
    for (const wait of store.waits.of(id).filter(follows)) for (const next of coveredBy(store, wait)) reached.add(next);
  }
  return reached;
}
