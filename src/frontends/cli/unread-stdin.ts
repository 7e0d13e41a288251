import type { Envelope } from "../../contract/envelope.js";
import { hasUnreadInput } from "../../os/streams/unread-input.js";
import { stdinReaders } from "../../verbs/shared/stdin.js";

const WARNING =
  "stdin has data that orcr did not read, so the agent has not seen it. To add it to the prompt, pass --context -. " +
  "If it is for something else, such as a `while read` loop, end the command with </dev/null.";

/** For a verb that takes a prompt. Call it once the verb is done, since a pipe's writer may be slower than orcr's start. */
export async function warnOfUnreadStdin(input: Record<string, unknown>, { warnings }: Envelope): Promise<void> {
  if (stdinReaders(input).length === 0 && (await hasUnreadInput(0))) warnings.push(WARNING);
}
