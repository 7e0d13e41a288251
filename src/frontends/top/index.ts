import type { Call } from "../../services/runtime/call.js";
import type { TreeOptions } from "../../services/tree/reader.js";
import { until } from "../../services/waits/until.js";
import { Painter } from "../terminal/paint.js";
import { Actions } from "./actions.js";
import { compose, type Frame } from "./frame.js";
import { type Controls, press } from "./keys.js";
import { View } from "./state/view.js";
import { Screen } from "./terminal/screen.js";

/** Shows the live tree until the person quits. */
export async function show(call: Call, options: TreeOptions): Promise<void> {
  const view = new View(call, options);
  const quitting = new AbortController();
  const quit = (): void => quitting.abort();
  const redraw = (): void => display.redraw();
  const screen = new Screen({
    key: (key) => {
      press(controls, key);
      redraw();
    },
    resize: redraw,
    hangUp: quit,
  });
  using display = new Display(view, screen);
  const actions = new Actions(view, screen, redraw);
  const controls: Controls = { view, actions, quit, suspend: () => void screen.lend(() => process.kill(0, "SIGTSTP")) };
  const refresh = (): boolean => {
    display.refresh();
    return false;
  };

  call.signal.addEventListener("abort", quit);
  screen.enter();
  try {
    await until(call.runtime, refresh, { waitMs: null, signal: quitting.signal });
  } finally {
    screen.leave();
  }
  await actions.settled();
  call.signal.throwIfAborted();
}

/** The shortest time between two reads of the store, however often it changes. */
const MIN_REFRESH_MS = 100;

/** Re-reads the store when it has changed, and redraws the screen, reusing the last frame where it can. */
class Display implements Disposable {
  private frame: Frame | null = null;
  private drawing: NodeJS.Immediate | undefined;
  private throttle: NodeJS.Timeout | undefined;

  constructor(
    private readonly view: View,
    private readonly screen: Screen,
  ) {}

  /** Call it after each commit to the store, and each second to update the ages. */
  refresh(): void {
    if (this.throttle) return;
    if (this.view.isStale()) {
      this.view.read();
      this.frame = null;
      this.throttle = setTimeout(() => {
        this.throttle = undefined;
        this.refresh();
      }, MIN_REFRESH_MS);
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
    clearTimeout(this.throttle);
    clearImmediate(this.drawing);
  }

  private draw(): void {
    const { width, height } = this.screen.size;
    this.frame ??= compose(this.view, new Painter(width, !this.view.call.env.NO_COLOR), height);
    this.screen.draw(this.frame(Date.now()));
  }
}
