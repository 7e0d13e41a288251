import { join } from "node:path";
import type { Home } from "../../os/home.js";
import { Tail } from "../../os/tail.js";
import type { HookKind } from "../../providers/shared/tui.js";

/** A line of the journal: a hook has left its payload in a file, or the TUI has started or exited. */
type Entry = { type: HookKind; file: string } | { type: "started" | "exited"; number: number };

/**
 * The private files of one TUI. Its hooks append to the journal whether or not anyone is reading, so no event is
 * lost between turns. A payload has a file of its own, because only a short append is atomic.
 */
export class PaneFolder {
  readonly root: string;

  constructor(home: Home, paneId: string) {
    this.root = home.path("panes", paneId);
  }

  get journal(): string {
    return this.path("journal");
  }

  /** While this file exists a runner is reading the journal, so hooks need not call for one. */
  get attended(): string {
    return this.path("attended");
  }

  /** While this file has a line, the prompt hook refuses a payload that contains it. Any other prompt empties it. */
  get muted(): string {
    return this.path("muted");
  }

  get stderr(): string {
    return this.path("stderr");
  }

  path(name: string): string {
    return join(this.root, name);
  }

  /** Reads on from where `tail` stands. */
  *entries(tail: Tail): Generator<Entry> {
    for (const line of tail.lines()) {
      const [type, value = ""] = line.toString().split(" ") as [Entry["type"], string];
      yield type === "started" || type === "exited"
        ? { type, number: Number(value) }
        : { type, file: this.path(value) };
    }
  }

  entriesFrom(offset: number): Entry[] {
    return [...this.entries(new Tail(this.journal, offset))];
  }
}
