import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { processEnvironment } from "../../os/environment.js";
import { startSpareRunner } from "../../services/runtime/spare-runner.js";
import { requestSpareProcess } from "../channel/request.js";

// A verb in a sandbox needs a process outside, and one that waits for a turn needs a runner. Either takes as long to
// load as the verb does. So it is started first, and the two load side by side.
const env = processEnvironment();
const channel = env[CHANNEL_VARIABLE];
if (channel) requestSpareProcess(channel);
else if (/^agent (ask|resume)$/.test(process.argv.slice(2, 4).join(" "))) startSpareRunner(env);
void import("./run.js");
