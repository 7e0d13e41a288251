import { OPENCODE } from "../subjects.js";
import { conform } from "../suite.js";
import { HEADLESS } from "../trial.js";

await conform(OPENCODE, HEADLESS);
