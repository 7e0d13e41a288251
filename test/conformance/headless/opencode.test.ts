import { expect, test } from "vitest";
import { createWorld } from "../../support/world.js";
import { OPENCODE } from "../subjects.js";
import { conform } from "../suite.js";
import { HEADLESS } from "../trial.js";

test("opencode takes a turn with a tool call", async () => {
  const world = await createWorld({ programs: OPENCODE.programs });
  expect(await world.ok("agent ask -a opencode --permissions bypass --name a", "@sh echo $ORCR_PATH")).toMatchObject({
    text: "a",
  });
});

await conform(OPENCODE, HEADLESS);
