import { failure } from "../../../contract/errors.js";
import type { Guard } from "./guard.js";

/** An agent in a role that reaches past it has not done the job that the role was for. */
export const denialGuard: Guard = (_tx, { agent, turn }, event) => {
  const { profile } = agent.settings;
  if (event.type !== "denied" || event.outOfBounds || profile === null) return null;
  return failure(
    "not_permitted",
    `${agent.path} tried to use ${event.tool}, which was denied under the profile ${profile}.`,
    {
      hint: "Put what it needs in the prompt, or give --allowed-tools and --permissions that allow the call.",
      details: { profile, ...turn.denied.at(-1) },
    },
  );
};
