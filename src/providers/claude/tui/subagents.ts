import { statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../../os/files.js";
import { parseJson } from "../../../os/json/json.js";
import { Tail } from "../../../os/streams/tail.js";
import { type Entry, entrySchema } from "./records.js";

/** Where Claude records the requests that it makes for itself. */
const OWN_CALLS = "calls.jsonl.record";

/** The transcripts of a session's subagents and of Claude's own requests, which belong to the turn too. */
export class Subagents {
  private readonly folder: string;
  private readonly tails = new Map<string, Tail>();

  constructor(
    transcriptPath: string,
    private readonly turnStartedAt: number,
  ) {
    this.folder = join(transcriptPath.replace(/\.jsonl$/, ""), "subagents");
  }

  /** What they have said and done since the last call. */
  *read(): Generator<Entry> {
    const names = namesIn(this.folder, { recursive: true });
    for (const name of names.filter((one) => one.endsWith(".jsonl") || one.endsWith(OWN_CALLS))) {
      const path = join(this.folder, name);
      if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < this.turnStartedAt) continue;
      const tail = this.tails.get(path) ?? new Tail(path);
      this.tails.set(path, tail);
      for (const line of tail.lines()) {
        const entry = entrySchema.safeParse(parseJson(line.toString())).data;
        const counts = name.endsWith(OWN_CALLS) ? entry?.type === "attachment" : entry && "message" in entry;
        if (entry && counts && "timestamp" in entry && Date.parse(entry.timestamp) >= this.turnStartedAt) yield entry;
      }
    }
  }
}
