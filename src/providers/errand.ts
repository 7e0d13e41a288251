import { LAUNCH_VARIABLE } from "../contract/variables.js";
import { crypto } from "../os/builtins.js";
import { ProcessFamily } from "../os/process-family.js";
import type { Installation } from "./provider.js";

/** For a use of a provider outside any turn. No runner clears up after that, so this does, however `work` ends. */
export async function onErrand<Source extends Installation, Result>(
  source: Source,
  work: (source: Source) => Promise<Result>,
): Promise<Result> {
  const token = crypto().randomUUID();
  try {
    return await work({ ...source, env: { ...source.env, [LAUNCH_VARIABLE]: token } });
  } finally {
    await new ProcessFamily(LAUNCH_VARIABLE, token).stop();
  }
}
