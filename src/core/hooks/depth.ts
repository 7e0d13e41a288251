import type { Caller } from "../rights/caller.js";
import type { ReadContext } from "../transaction/tx.js";

// A hook may start a turn or a run, whose end runs a hook again. So each turn, run, loop and letter records how many
// hooks led to it, and passes that on to whatever it starts.

/** The depth of what this caller asks for. */
export function hookDepthOf({ store }: ReadContext, { node, hookDepth }: Caller): number {
  if (!node) return hookDepth;
  return (node.kind === "run" ? store.runs.find(node.id) : store.turns.newestOf(node.id))?.hook_depth ?? 0;
}
