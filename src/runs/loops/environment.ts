import type { LoopRow } from "../../store/loops.js";

/** A loop is no node, so its environment file is in a folder apart. */
export function environmentIdOf({ id }: LoopRow): string {
  return `loops/${id}`;
}
