import { limitFailure } from "../../../core/transaction/failures.js";
import type { Guard } from "./guard.js";

export const tokenGuard: Guard = (_tx, { agent, turn }) => {
  const { max_tokens } = agent.settings;
  const used = (turn.usage.input_tokens ?? 0) + (turn.usage.output_tokens ?? 0);
  return max_tokens !== null && used > max_tokens ? limitFailure("max_tokens", max_tokens, used) : null;
};
