import { expect, test } from "vitest";
import { HOUR, movableClock } from "../support/clock.js";
import { createRunWorld } from "../support/runs.js";
import { withStore } from "../support/store.js";
import { BY_VERB } from "../support/world.js";
import { RELEASES, readingsOf, restoreHome } from "./home.js";

test.each(RELEASES)("what was in flight under release %s carries on after a power cut", async (release) => {
  const world = await createRunWorld({ newHome: true });
  restoreHome(world, `test/releases/${release}/cut/home`);
  const before = readingsOf(world, `test/releases/${release}/cut`);
  const [{ next_at }] = before["loop ls"].loops;
  movableClock(world).jump(Date.parse(next_at) + HOUR - Date.now());
  const ran = () => world.read("../ran").trim().split("\n").sort();
  const turnOf = async (target: string) => (await world.orcr("agent wait", target)).result.turns[0];

  // One verb is enough to start all that was queued or has come due, and the workflow is left for its resume.
  expect((await world.ok("workflow inspect audit")).run.status).toBe("lost");
  await expect.poll(() => world.exists("../ran") && ran()).toEqual(["a", "b", "c", "chore", "last", "next"]);
  const { turns } = await world.ok("agent wait queued/* team/* limited");
  expect(turns).toMatchObject(Array(6).fill({ status: "completed", turn_number: 1 }));
  expect((await world.ok("workflow wait daily")).run).toMatchObject({ status: "completed", due_at: next_at });

  const { events } = before["events --since 0"];
  expect((await world.ok("events --since 0")).events.slice(0, events.length)).toMatchObject(events);
  const { agents } = await world.ok("agent ls --all");
  for (const { id, path, permissions, cwd, created_at } of before["agent ls --all"].agents) {
    expect(agents.find((agent) => agent.id === id)).toMatchObject({ path, permissions, cwd, created_at });
  }

  expect(await turnOf("running")).toMatchObject({ status: "lost", delivery: "confirmed", text: null });
  if (release !== "0.1.0") {
    expect((await turnOf("running")).changes.files).toMatchObject([{ path: "half.txt", status: "added" }]);
    const failed = async () => (await world.ok("events --since 0")).events.filter(({ type }) => type === "hook_failed");
    await expect.poll(failed, BY_VERB).toHaveLength(2);
  }
  const recovered = await world.ok("agent resume running --recover @recall");
  expect(recovered).toMatchObject({ continuity: "verified", text: expect.stringContaining("sleep 3600") });
  expect((await turnOf("running")).text).toContain("Mind the tests");
  expect(await world.agent("reader")).toMatchObject({ status: "idle", turn_count: 2 });
  await world.ok("agent resume reader", "Go on");
  expect((await turnOf("reader")).text).toContain("Read me");
  expect((await world.ok("inbox")).messages).toMatchObject([{ text: "A note to self" }]);

  const answered = await world.ok("agent answer asking two");
  expect(answered).toMatchObject({ status: "completed", turn_number: 1, text: expect.stringContaining("two") });
  const approved = await world.ok("agent answer approving --allow");
  expect(approved).toMatchObject({ status: "completed", text: expect.stringMatching(/approved\.txt.* is approved/) });

  expect((await world.ok("agent land branched")).landings).toMatchObject([{ status: "landed" }]);
  expect(world.read("b.txt")).toBe("two");

  world.write("../go", "");
  const resumed = await world.ok("workflow resume audit");
  expect(resumed).toMatchObject({ stdout: expect.stringMatching(/^first\n.*second\nthird\n$/s), run: { agent_count: 3 } });

  expect(ran()).toEqual(["a", "b", "c", "chore", "last", "next", "second", "third"]);
  expect(withStore(world, (store) => store.pragma("integrity_check", { simple: true }))).toBe("ok");
});
