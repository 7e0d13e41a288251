import { join } from "node:path";
import { z } from "zod/v3";
import { namesIn } from "../../../os/files.js";
import { readJsonFile } from "../../../os/json/json.js";

const statusSchema = z.object({ sessionId: z.string(), status: z.string(), statusUpdatedAt: z.number() });

/** The status can run ahead of the hooks and the transcript, so it is believed only after lasting this long. */
const LAG_MS = 1500;

export interface Status {
  name: string;
  /** When it changed, in epoch milliseconds. */
  at: number;
  settled: boolean;
}

/**
 * Where a running Claude says whether it is `busy`, `waiting` for a choice, `idle`, or idle beside a background
 * `shell`. It is undocumented, so it serves only for what no hook tells.
 */
export class StatusFile {
  private name: string | undefined;
  private latest = { at: 0, noticedAt: 0 };

  constructor(readonly folder: string) {}

  /** The session's status, if it has changed since that time. This rules out a file that a dead Claude left behind. */
  since(epochMs: number, sessionId: string): Status | undefined {
    for (const name of this.name ? [this.name] : namesIn(this.folder).filter((one) => one.endsWith(".json"))) {
      const status = statusSchema.safeParse(readJsonFile(join(this.folder, name))).data;
      if (status?.sessionId !== sessionId || status.statusUpdatedAt < epochMs) continue;
      this.name = name;
      const at = status.statusUpdatedAt;
      if (at !== this.latest.at) this.latest = { at, noticedAt: performance.now() };
      return { name: status.status, at, settled: performance.now() > this.latest.noticedAt + LAG_MS };
    }
    return undefined;
  }
}
