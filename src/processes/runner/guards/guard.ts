import type { Failure } from "../../../contract/errors.js";
import type { TurnEvent } from "../../../core/attempts/record.js";
import type { Tx } from "../../../core/transaction/tx.js";
import type { Rows } from "../claim.js";

/** Looks at an event that has just been recorded, and gives the failure that ends the turn, if it must end. */
export type Guard = (tx: Tx, rows: Rows, event: TurnEvent) => Failure | null;
