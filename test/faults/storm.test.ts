import { expect, test } from "vitest";
import { withStore } from "../support/store.js";
import { brokenWorld, leftovers } from "./invariants.js";
import { brokenLandings, landTheRest } from "./landings.js";
import { MAX_LIVE, runStorm, type Storm } from "./storm.js";
import { brokenUndos } from "./undos.js";

// A long run: OPERATIONS=10000 SEED=2 npx vitest run test/faults -t survives
const operations = Number(process.env.OPERATIONS ?? 120);
const seed = Number(process.env.SEED ?? 1);

/** One sweep, in case the alarm was the last victim, and then the work must finish by itself. */
async function drain({ world }: Storm) {
  await world.ok("tick");
  const unsettled = "SELECT id, status FROM turns WHERE status IN ('queued', 'running')";
  await expect
    .poll(() => withStore(world, (store) => store.prepare(unsettled).all()), { timeout: 300_000, interval: 200 })
    .toEqual([]);
  await world.ok("agent kill /**");
  await world.ok("tick");
  await expect.poll(() => withStore(world, (store) => store.prepare("SELECT id FROM hooks").all())).toEqual([]);
}

test("orcr survives a storm of verbs and kills", { timeout: 400_000 + operations * 1000 }, async () => {
  const storm = await runStorm({ seed, operations, hosts: ["headless", "headless", "tmux"] });
  const { world, problems, accepted, tally } = storm;
  await drain(storm);
  const turns = withStore(world, (store) => store.prepare("SELECT status, count(*) FROM turns GROUP BY 1").raw().all());
  const outages = "SELECT sum(transient_retries) AS retries, sum(json_array_length(fallbacks)) AS fallbacks FROM turns";
  if (process.env.OPERATIONS) {
    const counts = { ...Object.fromEntries(turns), ...withStore(world, (store) => store.prepare(outages).get()) };
    console.log(Object.fromEntries(Object.entries(tally).sort()), counts, accepted.size);
  }
  expect.soft([...problems, ...brokenWorld(world, MAX_LIVE, accepted)]).toEqual([]);
  await expect.poll(() => leftovers(world)).toEqual([]);
  expect.soft([...brokenUndos(world), ...(await brokenLandings(world))]).toEqual([]);
  expect([...(await landTheRest(world)), ...(await brokenLandings(world))]).toEqual([]);
  expect(Object.keys(tally).join()).toMatch(/crash in/);
  expect(turns.map(([status]) => status)).toContain("completed");
});

test("the checks catch a product that was broken on purpose", { timeout: 400_000 }, async () => {
  const storm = await runStorm({
    seed,
    operations: 30,
    hosts: ["headless"],
    edits: [
      [/slotsInUse\(\)<maxLive/, "slotsInUse()>-1"],
      [/coalesce\(max\(seq\), 0\) \+ 1/, "coalesce(max(seq), 0) + 2"],
      [/this\.session\.send\(message\)/, "this.session.send({...message,text:message.text+'\\n'+message.text})"],
      [/log\d*\(tx,turn\d*,\{type:"outcome"/, "void(0,{type:0"],
      [/this\.addChange\(name\d*,1\)/, "0"],
    ],
  });
  const { world, accepted } = storm;
  await Promise.all([1, 2, 3, 4, 5].map(() => world.ok("agent run", `@sh : mark-${Math.random()}\n@sleep 2s`)));
  await drain(storm);
  const found = [...brokenWorld(world, MAX_LIVE, accepted), ...leftovers(world)].join("\n");
  for (const problem of [
    "beyond max_live",
    "have a gap",
    "given 2 times",
    "other than one outcome",
    "a file is left",
  ]) {
    expect(found).toContain(problem);
  }
});
