import { expect, test } from "vitest";
import { expectGolden } from "../../support/golden.js";
import { createWorld } from "../../support/world.js";

test("it starts an agent, waits for its turn and ends it", async () => {
  const world = await createWorld();
  const { envelope } = await world.orcr("agent ask --path review/auth", "@write notes.md hello\n@say All good");
  await expectGolden(world, "agent/ask.json", envelope);
  expect(world.read("notes.md")).toBe("hello");
});

test.each(["claude", "codex"])("it runs a turn on the real %s", async (provider) => {
  const world = await createWorld({ programs: [provider] });
  expect(await world.ok("agent ask", "@sh echo $ORCR_PATH")).toMatchObject({
    agent: { provider },
    text: expect.stringContaining(`${provider}_`),
  });
});
