import { expect, test } from "vitest";
import { expectGolden } from "../support/golden.js";
import { createWorld } from "../support/world.js";

const finding = (verdict: string) => JSON.stringify({ evidence: `it is ${verdict}`, verdict });

/** A claim that makes the mock skeptic of each index give that verdict, or nonsense for null. */
function scripted(...verdicts: (string | null)[]) {
  const cases = verdicts.map((verdict, index) => `*/${index}) echo '${verdict ? finding(verdict) : "no idea"}';;`);
  return `@sh case $ORCR_PATH in ${cases.join(" ")} esac`;
}

test("it reports the verdict, and each skeptic's with its evidence", async () => {
  const world = await createWorld();
  const { envelope } = await world.orcr("verify --path check --skeptics 1", `@say ${finding("upheld")}`);
  await expectGolden(world, "verify.json", envelope);
});

test("three read-only skeptics are the default, and a refuted claim is still ok", async () => {
  const world = await createWorld();
  const result = await world.ok("verify", `@write mark.txt x\n${scripted("refuted", "upheld", "refuted")}`);
  expect(result).toMatchObject({ verdict: "refuted", votes: { refuted: 2, upheld: 1, inconclusive: 0 } });
  expect(result.skeptics.map(({ evidence }) => evidence)).toEqual(["it is refuted", "it is upheld", "it is refuted"]);
  expect(world.exists("mark.txt")).toBe(false);
});

test("a skeptic that failed is no vote: it is a warning beside a majority, and the error without one", async () => {
  const world = await createWorld();
  const decided = await world.orcr("verify --retries 0", scripted("upheld", null, "upheld"));
  expect(decided).toMatchObject({ ok: true, result: { verdict: "upheld", totals: { failed: 1 } } });
  expect(decided.result.skeptics[1]).toMatchObject({ verdict: null, evidence: null });
  expect(decided.warnings).toEqual([expect.stringContaining("Not every skeptic voted")]);

  const { result } = await world.fails("output_invalid", "verify --retries 0 --skeptics 2", scripted("upheld", null));
  expect(result).toMatchObject({ verdict: "inconclusive", votes: { upheld: 1, refuted: 0, inconclusive: 0 } });
});

test("there is no verdict until all have stopped, and a key collects it", async () => {
  const world = await createWorld();
  const gate = world.gate();
  const claim = `${gate.prompt}\n@say ${finding("upheld")}`;
  expect((await world.ok("verify --skeptics 2 --key k --wait 0", claim)).verdict).toBeNull();
  gate.open();
  expect(await world.ok("verify --skeptics 2 --key k", claim)).toMatchObject({ verdict: "upheld", replayed: true });
  await world.fails("key_conflict", "verify --skeptics 3 --key k", claim);
});

test("it refuses what it can't honour before anything starts", async () => {
  const world = await createWorld();
  await world.fails("integration_missing", "verify -a mock,codex claim");
  await world.fails("usage", "verify -a claude,codex --model opus claim");
  await world.fails("usage", "verify --permissions bypass claim");
  await world.fails("invalid_input", "verify --skeptics 26 claim");
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
});

test("real skeptics of two providers each get the brief", async () => {
  const world = await createWorld({ programs: ["claude", "codex"] });
  const result = await world.ok("verify -a claude,codex --skeptics 2", `@say ${finding("refuted")}`);
  expect(result.verdict).toBe("refuted");
  expect(result.skeptics.map(({ turn }) => turn.agent)).toMatchObject([
    { provider: "claude", permissions: "read_only" },
    { provider: "codex", permissions: "read_only" },
  ]);
  const briefed = world.model.requests.filter(({ body }) => JSON.stringify(body).includes("You are a skeptic"));
  expect(new Set(briefed.map(({ url }) => url)).size).toBe(2);
});
