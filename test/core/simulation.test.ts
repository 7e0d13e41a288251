import { expect, test } from "vitest";
import { AGENT_MOVES } from "../../src/core/states/agent.js";
import { RUN_MOVES } from "../../src/core/states/run.js";
import { TURN_MOVES } from "../../src/core/states/turn.js";
import { historyOf, play, search } from "./simulation/simulate.js";

// A long run: OPERATIONS=500000 SEED=2 npm run test:core -- simulation
const SEED = Number(process.env.SEED ?? 1);
const OPERATIONS = Number(process.env.OPERATIONS ?? 10_000);

/** Notes each move that is checked against the tables, and the status that it was from. */
function watchMoves() {
  const moves = Object.entries({ turn: TURN_MOVES, agent: AGENT_MOVES, run: RUN_MOVES }).flatMap(([table, rows]) =>
    Object.entries(rows).map(([name, move]) => ({ name: `${table} ${name}`, move, from: move.from, seen: new Set() })),
  );
  for (const { move, from, seen } of moves)
    move.from = Object.assign([...from], { includes: (status) => seen.add(status) && from.includes(status) });
  return () => {
    for (const { move, from } of moves) move.from = from;
    return moves;
  };
}

test("no history of verbs, provider events, deadlines and crashes breaks an invariant", { timeout: 0 }, () => {
  const stopWatching = watchMoves();
  const found = search(SEED, OPERATIONS);
  const moves = stopWatching();
  expect(found && `${found.problem}\nplay(${JSON.stringify(found.history)})`).toBe(null);
  expect(moves.filter(({ seen }) => seen.size === 0).map(({ name }) => name)).toEqual([]);
  if (process.env.OPERATIONS) {
    const untaken = moves.flatMap(({ name, from, seen }) =>
      from.filter((status) => !seen.has(status)).map((status) => `${name} from ${status}`),
    );
    console.log("Allowed, and never taken:", untaken);
  }
});

test("the histories have retries, fallbacks and turns that a known limit stopped", () => {
  const seen = new Set();
  const sql = `SELECT 'retry' FROM turns WHERE transient_retries > 0 UNION SELECT 'fallback' FROM turns WHERE fallbacks != '[]'
    UNION SELECT 'stopped' FROM turns WHERE error ->> 'message' LIKE 'The turn was not started%'`;
  for (let index = 0; index < 50 && seen.size < 3; index++)
    play(historyOf(1, index), (_event, { store }) => {
      for (const kind of store.db.column(sql)) seen.add(kind);
    });
  expect([...seen].sort()).toEqual(["fallback", "retry", "stopped"]);
});

test("a seed replays exactly", () => {
  const record = (seed: number) => {
    const events = [];
    play(historyOf(seed, 0), (event, { now, effects }) => events.push(JSON.stringify([now, event, effects])));
    return events;
  };
  expect(record(7).length).toBeGreaterThan(100);
  expect(record(7)).toEqual(record(7));
  expect(record(8)).not.toEqual(record(7));
});
