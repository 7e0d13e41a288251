import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";
import { expect, test } from "vitest";

// Each row breaks one rule of the core, and names what the simulation must then find.
const MUTANTS: [file: string, was: string | RegExp, is: string, found: RegExp][] = [
  ["core/scheduling/admission.ts", "slotsInUse() < maxLive", "slotsInUse() <= maxLive", /beyond max_live/],
  ["core/apply.ts", "admit(tx);", "", /beside a free slot/],
  [
    "core/attempts/feed.ts",
    /for \(const input of inputs\) setInputState\(tx, input, "sent".*/,
    "",
    /given \d+ times|never came to rest/,
  ],
  [
    "core/turns/attempts.ts",
    'setInputState(tx, input, "unknown")',
    'setInputState(tx, input, "pending")',
    /given \d+ times|accepted message/,
  ],
  ["core/attempts/progress.ts", "attempt?.released_at === null", "attempt", /Illegal move|match/],
  ["core/attempts/close.ts", /if \(turn\?\.status === "running"\) openAttempt.*/, "", /running turn has no attempt/],
  ["core/turns/settle.ts", "releaseAttempt(tx, open);", "", /still has its runner/],
  ["core/turns/settle.ts", "tx.store.vault.remove(node.id);", "", /a file is left/],
  ["core/turns/settle.ts", "else if (!startMailTurn(tx, agent, calledOff))", "else", /mail never woke/],
  ["core/turns/settle.ts", "    ...value,", "    ...answer,", /a secret is in turns/],
  ["core/attempts/close.ts", /recordDueChanges\(tx.*/, "", /no runner to measure/],
  ["core/turns/snapshots.ts", "noteSharing(tx, turn);", "", /is not shared/],
  ["core/turns/block.ts", 'turn.status === "blocked" ?', "false ?", /Illegal move|never take/],
  ["core/turns/block.ts", "{ deadline_at: null, time", "{ time", /clock runs/],
  ["core/outages/transient.ts", ", transient_retries: number", "", /retries or fallbacks/],
  ["core/outages/fallback.ts", 'continuity: "new", ', "", /claims its old session/],
  ["core/workers/workers.ts", "return Math.abs(now - (row.launched_at ?? 0)) >", "return 0 >", /never came to rest/],
  ["core/scheduling/alarm.ts", "deadline === null && !watching", "deadline === null", /never/],
  ["core/scheduling/teams.ts", /schedule\(tx, \{ do: "withdraw".*/, "", /team is not whole/],
  ["core/runs/lifecycle.ts", "run.loop === null || !tx", "true || !tx", /runs of a loop overlap/],
  ["core/turns/settle.ts", "queueTurnEndedHook(tx, turn);", "", /not run exactly once/],
  [
    "core/hooks/hooks.ts",
    "if (failure) logFailure(tx, hook, failure);",
    "if (failure && hook.pid) tx.store.hooks.insert({ ...hook, ordinal: null, id: tx.newId(), state: 'waiting', pid: null });",
    /not run exactly once/,
  ],
  ["store/vault.ts", "if (content === undefined || removed)", "if (true)", /no environment|redacted prompt|secret/],
];

async function simulationWith(file: string, was: string | RegExp, is: string) {
  const source = readFileSync(`src/${file}`, "utf8");
  const contents = source.replace(was, is);
  expect(contents, "the mutation no longer applies").not.toBe(source);
  const mutate = ({ onLoad }) => onLoad({ filter: new RegExp(`/src/${file}$`) }, () => ({ contents, loader: "ts" }));
  const { outputFiles } = await build({
    ...{ entryPoints: ["test/core/simulation/simulate.ts"], bundle: true, external: ["better-sqlite3"], write: false },
    ...{
      platform: "node",
      format: "cjs",
      target: "node20",
      logLevel: "silent",
      plugins: [{ name: "mutate", setup: mutate }],
    },
  });
  const module = { exports: {} };
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}

test.each(MUTANTS)("the simulation notices when %s loses %s", async (file, was, is, found) => {
  const { search } = await simulationWith(file, was, is);
  expect(search(1, 10_000, { shrink: false })?.problem).toMatch(found);
});

test("a failure shrinks to a few operations, which fail again when they are played", async () => {
  const { search, play } = await simulationWith(...MUTANTS[0].slice(0, 3));
  const { problem, history } = search(1, 10_000);
  expect(history.operations.length).toBeLessThanOrEqual(4);
  expect(play(history)).toBe(problem);
});
