import type { Piece } from "../../../contract/styled-text.js";
import type { Call } from "../../../services/runtime/call.js";
import { entriesOf } from "../../../services/tree/entries.js";
import { type TreeOptions, TreeReader } from "../../../services/tree/reader.js";
import { TRUNCATED } from "../../../services/tree/table.js";
import type { Dialog } from "../dialogs/dialog.js";
import { Outline } from "./outline.js";

/** The state of the screen, without its layout. */
export class View {
  readonly outline = new Outline();
  dialog: Dialog | null = null;
  showsDetails = false;
  /** The outcome of the last action. It stays until the next key. */
  notice: Piece | null = null;
  private reader: TreeReader;
  private truncated = false;

  constructor(
    readonly call: Call,
    public options: TreeOptions,
  ) {
    this.reader = new TreeReader(call, options);
    this.read();
  }

  /** A run's output grows with no write to the store. */
  get showsOutput(): boolean {
    return this.showsDetails && this.outline.selected?.entry?.status === "running";
  }

  isStale(): boolean {
    return this.reader.isStale();
  }

  read(): void {
    const tree = this.reader.read();
    this.outline.update(entriesOf(tree));
    if (tree.truncated && !this.truncated) this.notice = [TRUNCATED];
    this.truncated = tree.truncated;
  }

  toggleEnded(): void {
    this.options = { ...this.options, all: !this.options.all };
    this.reader = new TreeReader(this.call, this.options);
    this.read();
  }
}
