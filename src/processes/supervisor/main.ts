import { runWorker } from "../shared/worker.js";
import { supervise } from "./supervise.js";

// A supervisor serves one execution of a run's command. A signal pauses the run.
const shutdown = new AbortController();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => shutdown.abort());
runWorker("supervisor", (runtime, token) => supervise(runtime, token, shutdown.signal));
