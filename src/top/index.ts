import type { Call } from "../agents/call.js";
import { until } from "../agents/until.js";
import type { TreeOptions } from "../tree/reader.js";
import { Actions } from "./actions.js";
import { frame } from "./frame.js";
import { type Controls, press } from "./keys.js";
import { Painter } from "./paint.js";
import { Screen } from "./screen.js";
import { View } from "./view.js";

/** However often the bell rings, the store is read no more often than this. */
const REST_MS = 100;

/** Shows the live tree until the person quits. */
export async function show(call: Call, options: TreeOptions): Promise<void> {
  const view = new View(call, options);
  const quitting = new AbortController();
  const quit = (): void => quitting.abort();
  let drawing: NodeJS.Immediate | undefined;
  let resting: NodeJS.Timeout | undefined;

  // Keys come in bursts, and one frame serves them all.
  const draw = (): void => {
    clearImmediate(drawing);
    drawing = setImmediate(() => {
      const { width, height } = screen.size;
      screen.draw(frame(view, new Painter(width, !call.env.NO_COLOR), height));
    });
  };
  // Called on each ring, and each second, which moves the ages on.
  const look = (): boolean => {
    if (resting) return false;
    if (view.isStale()) {
      view.read();
      resting = setTimeout(() => {
        resting = undefined;
        look();
      }, REST_MS);
    }
    draw();
    return false;
  };
  const screen = new Screen({
    key: (key) => {
      press(controls, key);
      draw();
    },
    resize: draw,
    hangUp: quit,
  });
  const actions = new Actions(view, draw);
  const suspend = (): void => void screen.lend(() => process.kill(0, "SIGTSTP")).then(draw);
  const controls: Controls = { view, actions, quit, suspend };

  call.signal.addEventListener("abort", quit);
  screen.enter();
  try {
    await until(call.runtime, look, { waitMs: null, signal: quitting.signal });
  } finally {
    clearTimeout(resting);
    clearImmediate(drawing);
    screen.leave();
  }
  await actions.settled();
  call.signal.throwIfAborted();
}
