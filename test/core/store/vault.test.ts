import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { alarmTime } from "../../../src/core/scheduling/alarm.js";
import { savedVariables } from "../../../src/core/secrets/environment.js";
import { folderOnDisk } from "../../../src/store/vault.js";
import { Core, ENVIRONMENT, idOf, SECRET } from "../support/core.js";
import { idle } from "../support/examples.js";
import { Crash } from "../support/machine.js";

/** The steps of a dispatch at which it can crash. */
const BEFORE_THE_COMMIT = 0;
const AFTER_THE_COMMIT = 1;

function crash(core: Core, step: number, verb: () => unknown) {
  core.crashIn = step;
  expect(verb).toThrow(Crash);
}

/** Leaves out the fingerprints, which outlast their agent. */
const names = (core: Core) => [...core.files.keys()].filter((name) => !name.startsWith("seen/"));

test("a file comes with the transaction that writes it, and goes with the one that removes it", () => {
  const core = new Core();
  const a = core.start();
  expect(names(core)).toEqual([idOf(a)]);
  core.kill(a);
  expect(names(core)).toEqual([]);
});

test("a refusal writes nothing, not even ahead", () => {
  const core = new Core();
  expect(() => core.start({ budgetUsd: 0 })).toThrow("max_budget_usd");
  expect(names(core)).toEqual([]);
});

test("a crash before the commit leaves only what was written ahead, which the next tick deletes", () => {
  const core = new Core();
  crash(core, BEFORE_THE_COMMIT, () => core.start());
  expect(names(core)).toEqual([expect.stringMatching(/^write-ahead\//)]);
  core.tick();
  expect(names(core)).toEqual([]);
});

test("what a transaction wrote ahead and never committed is not taken for a later one's", () => {
  const core = new Core();
  const a = idle(core);
  crash(core, BEFORE_THE_COMMIT, () => core.start({ environment: { inherited: { LOST: "1" }, explicit: {} } }));
  core.resume(a);
  expect(names(core)).toEqual([a.id]);
  expect(savedVariables(core.store, a.id)).toEqual(ENVIRONMENT.inherited);
});

test("a crash before the commit neither changes nor removes a file", () => {
  const core = new Core();
  const a = idle(core, { environment: { inherited: { OLD: "1" }, explicit: {} } });
  crash(core, BEFORE_THE_COMMIT, () => core.resume(a));
  crash(core, BEFORE_THE_COMMIT, () => core.kill(a));
  core.tick();
  expect(savedVariables(core.store, a.id)).toEqual({ OLD: "1" });
});

test("a write that has committed can be read after a crash, and the next transaction finishes it", () => {
  const core = new Core();
  crash(core, AFTER_THE_COMMIT, () => core.start({ name: "a" }));
  const { id } = core.store.agents.at("a");
  expect(core.files.has(id)).toBe(false);
  expect(savedVariables(core.store, id)).toEqual(ENVIRONMENT.inherited);
  core.dispatch({ type: "TimePassed" });
  expect(names(core)).toEqual([id]);
});

test("a removal that has committed hides the file after a crash, and the next transaction finishes it", () => {
  const core = new Core();
  const a = idle(core);
  crash(core, AFTER_THE_COMMIT, () => core.kill(a));
  expect([core.files.has(a.id), core.store.vault.read(a.id)]).toEqual([true, null]);
  core.dispatch({ type: "TimePassed" });
  expect(names(core)).toEqual([]);
});

test("an unfinished change sets the alarm, so it is finished with no further command", () => {
  const core = new Core();
  const a = idle(core, { settings: { gc: "never" } });
  crash(core, AFTER_THE_COMMIT, () => core.kill(a));
  expect(alarmTime(core.store, core.now)).toBe(core.now + 1000);
});

test("an unfinished removal doesn't hit the file of an agent that has come back since", () => {
  const core = new Core();
  const a = idle(core);
  crash(core, AFTER_THE_COMMIT, () => core.kill(a));
  core.resume(a, { recover: true });
  expect(core.files.get(a.id)).toContain(SECRET);
});

test("a change that was carried out just before a crash can be carried out again", () => {
  const core = new Core();
  const { db, vault } = core.store;
  db.write(() => vault.withWriteAhead(() => vault.write("file", "content")));
  db.dryRun(() => vault.finishChanges());
  expect(vault.read("file")).toBe("content");
  vault.finishChanges();
  expect([...core.files]).toEqual([["file", "content"]]);
});

test("a transaction reads its own changes, of which the last one counts", () => {
  const core = new Core();
  const { db, vault } = core.store;
  db.write(() =>
    vault.withWriteAhead(() => {
      for (const name of ["kept", "removed"]) vault.write(name, "first");
      vault.write("kept", "second");
      vault.remove("removed");
      expect([vault.read("kept"), vault.read("removed"), names(core)]).toEqual(["second", null, []]);
    }),
  );
  vault.finishChanges();
  expect([...core.files]).toEqual([["kept", "second"]]);
});

test("files that were written together replace what a crash left, and then change apart", () => {
  const root = mkdtempSync(join(tmpdir(), "orcr-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = folderOnDisk(root);
  folder.write(["c"], "left over");
  folder.write(["a", "b", "c", "d"], "same");
  folder.write(["a"], "changed");
  folder.remove("d");
  expect(["a", "b", "c", "d"].map(folder.read)).toEqual(["changed", "same", "same", null]);
});
