import { messageOf } from "../../contract/errors.js";
import type { TrashRow } from "../../store/trash.js";
import { removeData } from "../runtime/effects.js";
import type { Runtime } from "../runtime/runtime.js";
import { inBatches } from "../runtime/slices.js";

/** Deletes the files that deleted nodes have left, and frees the ids of those that have none left. */
export function clearTrash(runtime: Runtime, warn?: (message: string) => void): void {
  const isRemoved = (node: TrashRow): boolean => {
    try {
      return removeData(runtime, node);
    } catch (thrown) {
      const folder = runtime.home.dataDir(node);
      warn?.(`Can't delete ${folder} (${messageOf(thrown)}). Make it writable, and the next prune will.`);
      return false;
    }
  };
  inBatches(runtime, runtime.store.trash.all().filter(isRemoved), (nodes) => ({ type: "DataRemoved", nodes }));
}
