import type { LoopRow } from "../../store/loops.js";
import { forgetEnvironment, strayEnvironments } from "../secrets/environment.js";
import type { Tx } from "../transaction/tx.js";

/** A loop is no node, so its environment file is in a folder apart. */
const FOLDER = "loops";

export function environmentIdOf({ id }: LoopRow): string {
  return `${FOLDER}/${id}`;
}

export function forgetStrayLoopEnvironments(tx: Tx): void {
  const isLive = (id: string): boolean => (tx.store.loops.find(id)?.status ?? "ended") !== "ended";
  for (const id of strayEnvironments(tx.home, isLive, FOLDER)) forgetEnvironment(tx, `${FOLDER}/${id}`);
}
