import { cpSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createWorld } from "./support/world.js";

test("the demo runs a tree of mock agents, says that they are mocks, and leaves nothing", async () => {
  const world = await createWorld();
  cpSync("scripts/demo.sh", `${world.cwd}/demo.sh`);
  symlinkSync(`${world.stage}/dist`, `${world.cwd}/dist`);
  const { code, stdout, stderr } = await world.sh("sh demo.sh", { env: { ORCR_ALLOW_MOCK_PROVIDER: undefined } });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(
    /^This is the mock[^{]*\ndemo\/docs +mock +ended[^{]*\nThis is turn 2, in the same session\.\n$/,
  );
  expect((await world.sh("ls -A $TMPDIR")).stdout).toBe("");
});
