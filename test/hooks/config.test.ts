import { expect, test } from "vitest";
import { problemsIn } from "../../src/config/parse.js";

const keysAtFault = (config, layer = "user") => problemsIn(config, layer).map(({ key }) => key);

test.each([[[]], [[""]], [["./notify.sh"]], [["bin/notify"]], [["notify-send orcr"]], ["notify-send"], [null]])(
  "%j is no hook",
  (blocked) => expect(keysAtFault({ hooks: { blocked } })).toEqual(["hooks.blocked"]),
);

test("a hook's program is a name or a whole path", () => {
  expect(keysAtFault({ hooks: { blocked: ["a"], turn_ended: ["/My Tools/b", ""], run_ended: ["~/c"] } })).toEqual([]);
});

test.each([0, "25h"])("%j is no hook_timeout", (hook_timeout) =>
  expect(keysAtFault({ hook_timeout })).toEqual(["hook_timeout"]),
);

test("a project's config sets neither", () => {
  expect(keysAtFault({ hooks: { blocked: ["a"] }, hook_timeout: "1h" }, "project")).toEqual(["hooks", "hook_timeout"]);
});
