import type { Tx } from "../../agents/tx.js";
import type { Home } from "../../os/home.js";
import type { Launch } from "../../providers/session.js";
import type { Rows } from "../claim.js";

/** What an attempt's end does to its turn: settle it, block it, retry it or defer it. */
export type Conclusion = (tx: Tx, rows: Rows) => void;

export interface Circumstances extends Rows {
  launch: Launch;
  home: Home;
}
