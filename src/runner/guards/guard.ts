import type { Tx } from "../../agents/tx.js";
import type { Failure } from "../../contract/errors.js";
import type { Rows } from "../claim.js";
import type { TurnEvent } from "../recorder.js";

/** Looks at an event that has just been recorded, and gives the failure that ends the turn, if it must end. */
export type Guard = (tx: Tx, rows: Rows, event: TurnEvent) => Failure | null;
