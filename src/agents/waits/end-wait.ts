import { rmSync } from "node:fs";
import type { Tx } from "../tx.js";

export function endWait(tx: Tx, id: string): void {
  tx.store.waits.remove(id);
  rmSync(tx.home.lockFile(id), { force: true });
}
