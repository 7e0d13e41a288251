import { randomUUID } from "node:crypto";
import { parseArgs } from "node:util";
import { ApplicationFailure, Client, Connection, WorkflowFailedError } from "@temporalio/client";
import { FLEET_QUEUE } from "./shared.js";
import type { agentTask } from "./workflows.js";

const { values, positionals: flags } = parseArgs({
  options: { id: { type: "string" }, prompt: { type: "string", short: "p", multiple: true } },
  allowPositionals: true,
});
if (!values.prompt) {
  console.error("Usage: submit.js [--id ID] -p PROMPT [-p FOLLOW-UP]... [-- FLAGS OF orcr agent ask]");
  process.exit(2);
}

const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS });
try {
  const result = await new Client({ connection }).workflow.execute<typeof agentTask>("agentTask", {
    taskQueue: FLEET_QUEUE,
    workflowId: values.id ?? randomUUID(),
    args: [{ prompts: values.prompt, flags }],
  });
  console.log(JSON.stringify(result));
} catch (error) {
  if (!(error instanceof WorkflowFailedError)) throw error;
  let cause: Error = error;
  while (cause.cause instanceof Error) cause = cause.cause;
  console.error(`${cause instanceof ApplicationFailure ? cause.type : cause.name}: ${cause.message}`);
  process.exitCode = 1;
} finally {
  await connection.close();
}
