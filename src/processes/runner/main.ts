import { isReleased } from "../../os/processes/programs.js";
import { runWorker } from "../shared/worker.js";
import { serve } from "./serve.js";

// A runner serves one attempt at a turn.
if (isReleased()) runWorker("runner", serve);
// A dismissed spare has run none of a runner's code, so it must not leave a code cache for the others.
else process.removeAllListeners("exit");
