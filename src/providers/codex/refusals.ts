import { statSync } from "node:fs";
import { systemCode } from "../../contract/errors.js";
import { JsonLinesFile } from "../../os/lines.js";
import type { Launch, SessionEvent } from "../session.js";
import { Denials } from "./denials.js";
import { readTurnRecord } from "./records.js";
import { type RolloutEntry, readRolloutEntry } from "./rollout.js";
import { Subagents, sessionsDirOf } from "./subagents.js";

/** Follows a headless launch's rollouts for the calls that were refused, of which the app server says nothing. */
export class Refusals {
  private readonly rollout: JsonLinesFile;
  private readonly denials: Denials;
  private readonly turnIds = new Set<string>();
  private readonly subagents: Subagents;
  private reading: Promise<void> = Promise.resolve();

  constructor(
    private readonly path: string,
    launch: Launch,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.rollout = new JsonLinesFile(path, statSync(path, { throwIfNoEntry: false })?.size);
    this.denials = new Denials(launch);
    this.subagents = new Subagents(this.turnIds, { onEntry: (entry) => this.check(entry) });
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
    for await (const line of this.rollout.read()) {
      const [entry, record] = [readRolloutEntry(line), readTurnRecord(line)];
      if (entry) this.check(entry);
      if (record?.type === "task_started") this.turnIds.add(record.turn_id);
      if (record) this.subagents.notice(record);
    }
    this.subagents.catchUp(sessionsDirOf(this.path));
  }

  private check(entry: RolloutEntry): void {
    const denial = this.denials.read(entry);
    if (denial) this.emit(denial);
  }
}
