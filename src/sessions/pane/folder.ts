import { join } from "node:path";
import type { Home } from "../../os/home.js";
import { Tail } from "../../os/tail.js";
import type { HookKind } from "../../providers/shared/tui.js";

/** A line of the journal: a hook has left its payload in a file, or the TUI has started or exited. */
type Entry = { type: HookKind; file: string } | { type: "started"; pid: number } | { type: "exited"; code: number };

/**
 * The private files of one TUI. Its hooks append to the journal whether or not anyone is reading, so no event is
 * lost between turns. A payload has a file of its own, because only a short append is atomic.
 */
export class PaneFolder {
  readonly root: string;
  readonly journal: string;
  /** Exists while a runner is reading the journal. Without it, hooks start the watcher. */
  readonly runnerMarker: string;
  /** While this file has a line, the prompt hook refuses a payload that contains it. Any other prompt empties it. */
  readonly muted: string;
  readonly stderr: string;

  constructor(home: Home, paneId: string) {
    this.root = home.path("panes", paneId);
    this.journal = this.path("journal");
    this.runnerMarker = this.path("attended");
    this.muted = this.path("muted");
    this.stderr = this.path("stderr");
  }

  path(name: string): string {
    return join(this.root, name);
  }

  /** Reads the journal on from the offset of `tail`. */
  *entries(tail: Tail): Generator<Entry> {
    for (const line of tail.lines()) {
      const [type, value = ""] = line.toString().split(" ") as [Entry["type"], string];
      if (type === "started") yield { type, pid: Number(value) };
      else if (type === "exited") yield { type, code: Number(value) };
      else yield { type, file: this.path(value) };
    }
  }

  entriesFrom(offset: number): Entry[] {
    return [...this.entries(new Tail(this.journal, offset))];
  }
}
