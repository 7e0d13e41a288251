import { runWorker } from "../shared/worker.js";
import { serve } from "./serve.js";

// A runner serves one attempt at a turn.
runWorker("runner", serve);
