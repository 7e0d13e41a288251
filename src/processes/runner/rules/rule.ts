import type { Home } from "../../../os/home.js";
import type { Launch } from "../../../providers/shared/session.js";
import type { Rows } from "../claim.js";

export interface Circumstances extends Rows {
  launch: Launch;
  home: Home;
}
