import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { processEnvironment } from "../../os/environment.js";
import { startSpareRunner } from "../../services/runtime/spare-runner.js";

// These verbs wait for a turn, whose runner takes as long to load as they do. So it is started first, and the two load
// side by side. In a sandbox the verb runs elsewhere.
const env = processEnvironment();
if (/^agent (ask|resume)$/.test(process.argv.slice(2, 4).join(" ")) && !env[CHANNEL_VARIABLE]) startSpareRunner(env);
void import("./run.js");
