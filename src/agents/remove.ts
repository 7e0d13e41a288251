import { rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import type { Home } from "../os/home.js";
import type { NodeRow } from "../store/nodes.js";
import type { Tx } from "./tx.js";

/** Deletes ended nodes with their turns and events. Their data goes after the commit, with `removeData`. */
export function removeNodes(tx: Tx, nodes: NodeRow[]): void {
  for (const node of nodes) tx.store.nodes.remove(node.id);
}

export function removeData(home: Home, nodes: NodeRow[]): void {
  for (const node of nodes) {
    const directory = home.dataDir(node);
    rmSync(directory, { recursive: true, force: true });
    try {
      for (let up = dirname(directory); up !== home.path("data"); up = dirname(up)) rmdirSync(up);
    } catch {
      // The first folder that another node still uses ends the climb.
    }
  }
}
