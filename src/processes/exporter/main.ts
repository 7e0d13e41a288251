import { processEnvironment } from "../../os/environment.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { drain } from "./drain.js";
import { createSender } from "./sender.js";

/** `true`, or one of the modes by which other instrumentations put content on spans. */
const CAPTURING = /^\s*(true|span_only|span_and_event)\s*$/i;

async function main(collector: string): Promise<void> {
  const env = processEnvironment();
  const content = CAPTURING.test(env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? "");
  await drain(new Runtime(env), collector, await createSender(env), content);
}

// Exiting drops any request that was given up on. If the store fails, the lease runs out and a tick tries again.
void main(process.argv[2] ?? "").finally(() => process.exit());
