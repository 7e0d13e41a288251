import { OPENCODE_2 } from "../subjects.js";
import { conform } from "../suite.js";
import { HEADLESS } from "../trial.js";

await conform(OPENCODE_2, HEADLESS);
