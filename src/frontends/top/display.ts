import { compose, type Frame } from "./frame.js";
import type { View } from "./state/view.js";
import { Painter } from "./terminal/paint.js";
import type { Screen } from "./terminal/screen.js";

/** However often the bell rings, the store is read no more often than this. */
const REST_MS = 100;

/** Keeps the screen true to the view, and the view to the store, with as little work as it takes. */
export class Display implements Disposable {
  private frame: Frame | null = null;
  private drawing: NodeJS.Immediate | undefined;
  private resting: NodeJS.Timeout | undefined;

  constructor(
    private readonly view: View,
    private readonly screen: Screen,
  ) {}

  /** For each ring of the bell, and each second, which moves the ages on. */
  look(): void {
    if (this.resting) return;
    if (this.view.isStale()) {
      this.view.read();
      this.frame = null;
      this.resting = setTimeout(() => {
        this.resting = undefined;
        this.look();
      }, REST_MS);
    } else if (this.view.showsOutput) this.frame = null;
    this.draw();
  }

  /** For a change of the view or of the terminal's size. Keys come in bursts, and one frame serves them all. */
  redraw(): void {
    this.frame = null;
    clearImmediate(this.drawing);
    this.drawing = setImmediate(() => this.draw());
  }

  [Symbol.dispose](): void {
    clearTimeout(this.resting);
    clearImmediate(this.drawing);
  }

  private draw(): void {
    const { width, height } = this.screen.size;
    this.frame ??= compose(this.view, new Painter(width, !this.view.call.env.NO_COLOR), height);
    this.screen.draw(this.frame(Date.now()));
  }
}
