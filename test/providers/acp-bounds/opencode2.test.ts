import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { OPENCODE_2 } from "../../conformance/subjects.js";
import { opencode, plantPlugin } from "./opencode.js";
import { CHILD, type Confined, testBounds, tool, worldOf } from "./suite.js";

const opencode2: Confined = {
  ...opencode,
  subject: OPENCODE_2,
  read: (path) => tool("read", { path }),
  plant: (world) => [...opencode.plant(world), ...plantPlugin(world)],
  plantUnavoidable: undefined,
  delegate: tool("execute", { code: `return await tools.orcr.agent_ask(${JSON.stringify(CHILD)})` }),
};

testBounds("opencode 2", opencode2);

test("what the user once told opencode 2 to allow always is still asked about", async () => {
  const world = await worldOf(opencode2);
  await world.ok("agent ask --name a --permissions bypass hello");
  await expect.poll(world.processes).toEqual([]);
  const store = new Database(`${world.home}/.local/share/opencode/opencode.db`);
  const saved = store.prepare("INSERT INTO permission SELECT 'psv_' || id, id, 'edit', '*', 0, 0 FROM project").run();
  store.close();
  expect(saved.changes).toBeGreaterThan(0);

  await world.ok("agent mode a read_only");
  const turn = await world.ok("agent resume a", "@write note.txt text");
  expect([turn.status, turn.denied.length, world.exists("note.txt")]).toEqual(["completed", 1, false]);
});
