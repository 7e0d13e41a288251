import type { Call } from "../../services/runtime/call.js";
import type { TreeOptions } from "../../services/tree/reader.js";
import { until } from "../../services/waits/until.js";
import { Actions } from "./actions.js";
import { Display } from "./display.js";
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
