import { expect, test } from "vitest";
import { Core, refusalOf } from "../support/core.js";

test("a path is in use until its agent has ended", () => {
  const core = new Core();
  const first = core.idleAgent({ name: "a" });
  expect(refusalOf(() => core.start({ name: "a" }))).toMatchObject({
    code: "path_in_use",
    hint: expect.stringContaining("orcr agent kill /a"),
    details: { path: "a", id: first.id },
  });
  core.kill(first);
  expect(core.agent(core.start({ name: "a" })).path).toBe("a");
});

test("a run's path is in use too", () => {
  const core = new Core();
  const { path } = core.startRun().run;
  expect(refusalOf(() => core.start({ name: path })).hint).toContain(`orcr workflow stop /${path}`);
});

test("a random path that happens to be taken is drawn again", () => {
  const core = new Core();
  core.start({ name: "try_aaaaa" });
  const { path } = core.agent(core.start({ name: "try_aaaaa", template: "try_{rand}" }));
  expect(path).toMatch(/^try_(?!aaaaa)[a-z0-9]{5}$/);
});

test("an agent is its caller's child, wherever its path is", () => {
  const core = new Core();
  const parent = core.idleAgent({ name: "team/lead" });
  expect(core.agent(core.start({ as: parent, path: "far/away" }))).toMatchObject({ parent_id: parent.id, depth: 2 });
});

test("max_depth counts generations of agents, the first included, and no runs", () => {
  const core = new Core({ max_depth: 2 });
  const { run } = core.startRun({ as: core.start() });
  const second = core.start({ as: run });
  expect(refusalOf(() => core.start({ as: second }))).toMatchObject({
    code: "limit_exceeded",
    details: { limit: "max_depth", max: 2 },
  });
});

test("max_descendants counts grandchildren, the detached and the ended, against every ancestor", () => {
  const core = new Core({ max_descendants: 3 });
  const top = core.start();
  const child = core.start({ as: top });
  core.kill(core.start({ as: child }));
  const detached = core.start({ as: child, detached: true });
  for (const as of [top, child, detached])
    expect(refusalOf(() => core.start({ as })).details).toMatchObject({ limit: "max_descendants", max: 3 });
  expect(refusalOf(() => core.start())).toBe(null);
});

test("the members that one transaction adds count against max_descendants", () => {
  const core = new Core({ max_descendants: 3 });
  const as = core.start();
  expect(refusalOf(() => core.fanOut("many", 4, { as })).details.limit).toBe("max_descendants");
  expect(core.fanOut("few", 3, { as })).toHaveLength(3);
});
