import { rmSync } from "node:fs";
import { makePrivateDirectory } from "../../os/files.js";
import { Home } from "../../os/home.js";
import type { TranscriptSource } from "../shared/provider.js";
import type { Launch } from "../shared/session.js";
import type { Adapter, Setup } from "./adapter.js";

/** Prepares the start of a turn's process. `clear` removes the files that were written for it. */
export async function setUpTurn(adapter: Adapter, launch: Launch): Promise<Setup & { clear(): void }> {
  // Beside the agents' variables, where no agent can read or write.
  const folder = new Home(launch.env).lastingFile("acp", launch.env.ORCR_ID ?? "");
  const clear = (): void => rmSync(folder, { recursive: true, force: true });
  clear();
  try {
    return { ...(await adapter.setUp?.(launch, makePrivateDirectory(folder))), clear };
  } catch (thrown) {
    clear();
    throw thrown;
  }
}

/** How to start the agent for a replay or a fork. */
export async function setUpStandalone(
  { withoutProject }: Adapter,
  source: TranscriptSource,
): Promise<TranscriptSource> {
  return source.loadsProject || !withoutProject ? source : withoutProject(source);
}
