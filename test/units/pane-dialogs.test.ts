import { expect, test } from "vitest";
import { tui } from "../../src/providers/claude/tui/index.js";
import { Dialogs } from "../../src/sessions/pane/dialogs.js";
import { Keyboard } from "../../src/sessions/pane/keyboard.js";

const menu = (heading: string) => `${heading}\n❯ 1. Stop and wait for limit to reset\n  2. Upgrade your plan\n`;

/** `screen` is given the number of the look, and the keys that have been pressed. */
function paneShowing(screen: (look: number, keys: string[]) => string) {
  const [keys, events] = [[], []];
  let looks = 0;
  const driver = { read: async () => screen(looks++, keys), type: async (_, input) => keys.push(...input.keys) };
  const keyboard = new Keyboard(driver, { terminal: "t" }, tui);
  const dialogs = new Dialogs({ tui, launch: {} }, keyboard, (event) => events.push(event.type));
  return { keys, events, keyboard, look: async () => dialogs.see((await keyboard.look()).dialog) };
}

test("a known dialog whose screen keeps changing gets one Enter, and blocks nothing", async () => {
  let looksLeft = 3;
  const pane = paneShowing((look, keys) => (keys.length > 0 && looksLeft-- <= 0 ? "" : menu(`logo ${look}`)));
  for (let round = 0; round < 3; round++) await pane.look();
  expect([pane.keys, pane.events]).toEqual([["enter"], []]);
});

test("a known dialog that closes by itself gets no key, and blocks nothing", async () => {
  const pane = paneShowing((look) => (look < 2 || (look >= 3 && look < 5) ? menu("limit") : ""));
  for (let round = 0; round < 2; round++) await pane.look();
  expect([pane.keys, pane.events]).toEqual([[], []]);
});

test("an answer is not given to the next dialog too, though that has the same options", async () => {
  const pane = paneShowing((_, keys) => menu(keys.length === 0 ? "first" : "second"));
  await pane.keyboard.choose((option) => option.startsWith("Stop"));
  expect(pane.keys).toEqual(["enter"]);
});
