import { expect, test } from "vitest";
import { redactorOf } from "../../src/core/secrets/redaction.js";
import { Core } from "../core/support/core.js";
import { idle } from "../core/support/examples.js";

const PAT = "ghp_0123456789abcdefghij";
const environment = { inherited: {}, explicit: { GH_PAT: PAT } };

test("a secret that orcr never saw in use is known after its agent has ended, and to a fork of a live one", () => {
  const core = new Core();
  const ended = idle(core, { environment, settings: { gc: "immediate" } });
  expect([...core.files.keys()]).toEqual([`seen/${ended.id}`]);
  expect(core.files.get(`seen/${ended.id}`)).not.toContain(PAT);
  const fork = core.start({ source: core.agent(idle(core, { environment })), origin: { session_id: "copy" } });
  for (const one of [ended, fork]) expect(redactorOf(core.store, core.agent(one).id).text(PAT)).toBe("[GH_PAT]");
});

test("usage that a runner of version 0.1.0 stored is read whole", () => {
  const core = new Core();
  const a = idle(core);
  core.store.db.run("UPDATE turns SET usage = json_set(json_remove(usage, '$.unpriced_turns'), '$.cost_usd', NULL)");
  const read = [core.turn(a), ...core.store.turns.summariesOf(a.id)];
  expect(read.map(({ usage }) => usage.unpriced_turns)).toEqual([1, 1]);
});
