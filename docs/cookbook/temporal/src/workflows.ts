import { ActivityCancellationType, CancellationScope, proxyActivities, workflowInfo } from "@temporalio/workflow";
import type { Activities } from "./activities.js";
import type { Answer, Task, TaskResult } from "./shared.js";

const fleet = proxyActivities<Activities>({ startToCloseTimeout: "5s" });

/** Runs one agent's conversation on one machine of the fleet. */
export async function agentTask({ prompts, flags }: Task): Promise<TaskResult> {
  // A key means something only on the machine that first saw it, so the machine is chosen, and that choice is
  // recorded, before anything is started. Every retry then goes to the same one.
  const machine = await fleet.whichMachine();
  const { ask, followUp, stop } = proxyActivities<Activities>({
    taskQueue: machine,
    startToCloseTimeout: "8 days",
    heartbeatTimeout: "5s",
    retry: { maximumAttempts: 20 },
    cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  });
  const { runId } = workflowInfo();
  const path = `/temporal/${runId}`;
  const answers: Answer[] = [];
  try {
    for (const [index, prompt] of prompts.entries()) {
      const turn = { key: `${runId}:${index}`, prompt };
      answers.push(await (answers[0] ? followUp(turn, answers[0].agent_id) : ask(turn, path, flags)));
    }
    return { machine, answers };
  } catch (error) {
    // An agent outlives the activity that waits for it, so a task that is cancelled, or gives up, has to stop it.
    await CancellationScope.nonCancellable(() => stop(path));
    throw error;
  }
}
