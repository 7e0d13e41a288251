import { OrcrError } from "../../contract/errors.js";
import { isObject } from "../../os/json/json.js";
import type { Verb } from "./verb.js";

/** Takes `deltas` out of a call's input. Like `stream`, it says how the call is watched, so no verb's schema has it. */
export function takeDeltas(verb: Verb, given: unknown, streams: boolean): { input: unknown; deltas: boolean } {
  if (verb.streams !== "turns" || !isObject(given)) return { input: given, deltas: false };
  const { deltas = false, ...input } = given;
  if (typeof deltas !== "boolean")
    throw new OrcrError("invalid_input", "--deltas takes no value.", { hint: "In the SDK, give deltas: true." });
  if (deltas && !streams) throw new OrcrError("usage", "--deltas needs --stream.", { hint: "Give both, or neither." });
  return { input, deltas };
}
