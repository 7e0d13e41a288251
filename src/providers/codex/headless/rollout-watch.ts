import type { SessionEvent } from "../../../contract/session.js";
import { parseJson } from "../../../os/json.js";
import { Tail } from "../../../os/tail.js";
import type { Launch } from "../../shared/session.js";
import { readTurnRecord } from "../protocol/records.js";
import { type RolloutEntry, readRolloutEntry } from "../protocol/rollout.js";
import { Denials } from "../turn/denials.js";
import type { Work } from "../turn/open-calls.js";
import { Subagents, sessionsDirOf } from "../turn/subagents.js";

/** Follows a headless launch's rollouts for what the app server doesn't say: which calls are open, and which were refused. */
export class RolloutWatch {
  private readonly rollout: Tail;
  private readonly denials: Denials;
  private readonly turnIds = new Set<string>();
  private readonly subagents = new Subagents(this.turnIds, { onEntry: (entry, id) => this.read(entry, id) });

  constructor(
    path: string,
    launch: Launch,
    private readonly work: Work,
    private readonly emit: (event: SessionEvent) => void,
  ) {
    this.rollout = new Tail(path);
    this.rollout.offset = this.rollout.size();
    this.denials = new Denials(launch);
  }

  /** Reads what was written since the last look. */
  look(): void {
    for (const line of this.rollout.lines()) {
      const json = parseJson(line.toString());
      const [entry, record] = [readRolloutEntry(json), readTurnRecord(json)];
      if (entry) this.read(entry, null);
      if (record?.type === "task_started") this.turnIds.add(record.turn_id);
      if (record) this.subagents.notice(record);
    }
    this.subagents.catchUp(sessionsDirOf(this.rollout.path));
  }

  private read(entry: RolloutEntry, subagent: string | null): void {
    this.work.read(entry, subagent);
    const denial = this.denials.read(entry);
    if (denial) this.emit(denial);
  }
}
