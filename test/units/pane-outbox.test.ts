import { expect, test } from "vitest";
import { Outbox } from "../../src/sessions/pane/outbox.js";

function typed(text: string) {
  const outbox = new Outbox();
  outbox.add({ id: "1", text, raw: false });
  outbox.typeNext(async () => true);
  return outbox;
}

test.each([
  ["fix the\tbug", " fix the    bug ", true],
  ["fix the bug", "something else", false],
  ["???", " ??? ", true],
  ["???", "a person's own prompt", false],
  ["👍", "👎", false],
  ["fix the bug", "...", false],
])("whether %j is what a TUI shows as %j: %s", (text, shown, same) => {
  expect(typed(text).isStuckIn(shown)).toBe(same);
  expect(typed(text).acknowledge(shown) !== null).toBe(same);
});
