import { limitFailure } from "../../../core/transaction/failures.js";
import type { Guard } from "./guard.js";

export const iterationGuard: Guard = (_tx, { agent, turn }, event) => {
  const { max_iterations } = agent.settings;
  // A tool's result is about to be sent to the model, in one more request.
  const requests = turn.requests + (event.type === "tool_result" ? 1 : 0);
  return requests > max_iterations ? limitFailure("max_iterations", max_iterations, turn.requests) : null;
};
