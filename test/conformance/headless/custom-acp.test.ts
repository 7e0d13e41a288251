import { CUSTOM_ACP } from "../subjects.js";
import { conform } from "../suite.js";
import { HEADLESS } from "../trial.js";

await conform(CUSTOM_ACP, HEADLESS);
