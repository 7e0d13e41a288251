import { expect, test } from "vitest";
import { TOKENS } from "../support/model/script.js";
import { type Command, createWorld, type World } from "../support/world.js";
import { idle, working } from "./family.js";

const calls = (count: number) => Array(count).fill("@sh true").join("\n");
const limitOf = async (world: World, ...command: Command) =>
  (await world.fails("limit_exceeded", ...command)).error.details;

test("max_iterations comes from a flag, a profile or the parent, and config caps them all", async () => {
  const world = await createWorld({ config: { max_iterations: 3, profiles: { brief: { max_iterations: 2 } } } });
  const parent = await working(world, "parent", "--max-iterations 1");
  await world.ok("agent ask --profile brief", calls(1));
  expect(await limitOf(world, "agent ask --profile brief", calls(2))).toMatchObject({
    limit: "max_iterations",
    max: 2,
  });
  expect(await limitOf(world, "agent ask --profile brief --max-iterations 99", calls(5))).toMatchObject({ max: 3 });
  expect(await limitOf(world, "agent ask", calls(1), parent.as)).toMatchObject({ max: 1 });
});

test("max_tokens and a profile's timeout end the turn", async () => {
  const world = await createWorld({ config: { profiles: { small: { max_tokens: 200 }, quick: { timeout: "50ms" } } } });
  const prompt = `${calls(2)}\n@sleep 1h`;
  expect(await limitOf(world, "agent ask --profile small", prompt)).toEqual({
    limit: "max_tokens",
    max: 200,
    used: 220,
  });
  const { error } = await world.fails("timeout", "agent ask --profile quick", "@sleep 1h");
  expect(error.details).toMatchObject({ of: "turn", timeout_ms: 50 });
});

test("a budget covers the agent's retries", async () => {
  const world = await createWorld({ config: { profiles: { cheap: { max_budget_usd: 1 } } } });
  const check = 'echo; echo "@cost 0.6"; echo; false';
  const details = await limitOf(world, "agent ask --profile cheap --retries 5 --check", check, "@cost 0.6");
  expect(details).toEqual({ limit: "max_budget_usd", max: 1, used: 1.2 });
});

test("an agent that is in a tool call when another spends the rest of its budget is stopped there", async () => {
  const world = await createWorld();
  const parent = await working(world, "parent", "--max-budget-usd 1");
  await limitOf(world, "agent ask", "@cost 1", parent.as);
  await limitOf(world, "agent wait parent");
});

test("a budget needs a price, and config's comes before the list's", async () => {
  const world = await createWorld({ programs: ["codex"] });
  const parent = await idle(world, "parent", "-a mock --max-budget-usd 1");
  await world.fails("unsupported", "agent ask -a codex --model unlisted --max-budget-usd 1 hi");
  await world.fails("unsupported", "agent ask -a codex --model unlisted hi", parent.as);
  world.configure({ providers: { codex: { prices: { "*": { input: 1e4, cached_input: 0, output: 1e4 } } } } });
  const aRequest = (TOKENS.input - TOKENS.cached + TOKENS.output) / 100;
  const details = await limitOf(world, "agent ask -a codex --max-budget-usd 1", `${calls(2)}\n@sleep 1h`);
  expect(details.used).toBeCloseTo(2 * aRequest);
});

test("the real claude is stopped at its budget", async () => {
  const world = await createWorld({ programs: ["claude"] });
  const details = await limitOf(world, "agent ask --max-budget-usd 0.0001", `${calls(1)}\n@sleep 1h`);
  expect(details.limit).toBe("max_budget_usd");
});

test.each(["claude", "codex", "scripted-acp"])("%s is stopped at max_iterations", async (program) => {
  const config = { permissions: "bypass", providers: { "scripted-acp": { acp: ["scripted-acp"] } } };
  const world = await createWorld({ programs: [program], config });
  await world.ok(`agent ask -a ${program} --max-iterations 2`, calls(1));
  const details = await limitOf(world, `agent ask -a ${program} --max-iterations 2`, `${calls(2)}\n@sleep 1h`);
  expect(details).toEqual({ limit: "max_iterations", max: 2, used: 2 });
});

test.each(["claude", "codex"])("the real %s is stopped at max_tokens", async (program) => {
  const world = await createWorld({ programs: [program] });
  const details = await limitOf(world, "agent ask --max-tokens 200", `${calls(2)}\n@sleep 1h`);
  expect(details).toEqual({ limit: "max_tokens", max: 200, used: 2 * (TOKENS.input + TOKENS.output) });
});
