import { expect, test } from "vitest";
import { search } from "./simulation/simulate.js";

const SEED = Number(process.env.SEED ?? 1);
const OPERATIONS = Number(process.env.OPERATIONS ?? 12_000);

test("no history of verbs, provider events, deadlines and crashes breaks an invariant", { timeout: 0 }, () => {
  const found = search(SEED, OPERATIONS);
  expect(found && `${found.problem}\n${JSON.stringify(found.history)}`).toBe(null);
});
