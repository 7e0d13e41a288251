import { statSync } from "node:fs";
import type { ToolUse } from "../../contract/blocked.js";
import { systemCode } from "../../contract/errors.js";
import { JsonLinesFile } from "../../os/lines.js";
import type { Launch, SessionEvent } from "../session.js";
import { isConfined, isReadOnly } from "./allowed-tools.js";
import { readRolloutEntry } from "./rollout.js";

// Each output is that of a direct call, or of a script that made the call.
const REFUSED = /^(Script failed\n.*Script error:\n)?(patch rejected: |approval policy is Never; reject)/s;
const COMMAND_FAILED = /^Chunk ID: .*\n.*\nProcess exited with code [1-9]|"exit_code":[1-9]/;
const WRITE_BLOCKED = /Read-only file system|Operation not permitted/;

/** The denial that a call's output shows, if any. Under `edit` a patch is asked about, and a command is tried first. */
export function denialIn(output: string, use: ToolUse, launch: Launch): SessionEvent | null {
  if (!isConfined(launch)) return null;
  if (REFUSED.test(output)) return { type: "denied", outOfBounds: !isReadOnly(launch), ...use };
  return isBlockedCommand(output) ? { type: "denied", outOfBounds: true, ...use } : null;
}

function isBlockedCommand(output: string): boolean {
  return COMMAND_FAILED.test(output) && WRITE_BLOCKED.test(output);
}

/** Finds the calls that the sandbox refused. The app server says nothing of them; only the rollout does. */
export class Refusals {
  private readonly rollout: JsonLinesFile;
  private readonly calls = new Map<string, ToolUse>();
  private reading: Promise<void> = Promise.resolve();

  constructor(
    path: string,
    private readonly launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.rollout = new JsonLinesFile(path, statSync(path, { throwIfNoEntry: false })?.size);
  }

  /** Reports those written since the last look. */
  look(): Promise<void> {
    this.reading = this.reading
      .then(() => this.read())
      .catch((thrown: unknown) => {
        if (systemCode(thrown) !== "ENOENT") throw thrown;
      });
    return this.reading;
  }

  private async read(): Promise<void> {
    for await (const record of this.rollout.read()) {
      const entry = readRolloutEntry(record);
      if (entry?.type === "call") this.calls.set(entry.id, { tool: entry.name, input: entry.input });
      if (entry?.type !== "output") continue;
      const use = this.calls.get(entry.id);
      this.calls.delete(entry.id);
      const denial = use && denialIn(entry.text, use, this.launch);
      if (denial) this.emit(denial);
    }
  }
}
