import fc from "fast-check";
import { expect, test } from "vitest";
import { parseOutput } from "../../src/runner/rules/schema.js";
import { createWorld } from "../support/world.js";

const object = (properties, more = {}) => JSON.stringify({ type: "object", properties, ...more });
const STRICT = object({ id: { type: "integer" } }, { required: ["id"], additionalProperties: false });

test.each(["9007199254740993", "-1152921504606846976", "0.12345678901234567890", "1e400", "1e-400"])(
  "%s is a miss that says where it is",
  async (digits) => {
    const { miss } = await parseOutput(`{"ids": [1, ${digits}]}`, {});
    expect(miss).toContain(`${digits} at answer/ids/1`);
  },
);

test("any double passes, however it is spelled, and so do digits in a string", async () => {
  const doubles = fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), { seed: 1, numRuns: 500 });
  const text = `[${doubles}, 1.50, 1E3, -0.0, 6.02e23, 9007199254740992, "9007199254740993"]`;
  expect(await parseOutput(text, {})).toEqual({ output: JSON.parse(text) });
});

test("a constant that a double can't hold is refused, but a bound is not", async () => {
  const world = await createWorld();
  const { error } = await world.fails("invalid_input", "agent ask --schema", '{"enum": [1, 9007199254740993]}', "1");
  expect(error.message).toContain("enum.1");
  expect((await world.ok("agent ask --schema", '{"maximum": 9223372036854775807}', "1")).output).toBe(1);
});

test.each(["claude", "codex"])("on %s, digits are never changed, and generators' schemas hold", async (provider) => {
  const world = await createWorld({ programs: [provider] });
  const long = '{"id": 9007199254740993}';
  const ask = ["agent ask --retries 0 --check", "touch checked", "--schema"] as const;
  const { result } = await world.fails("output_invalid", ...ask, STRICT, long);
  expect(result).toMatchObject({ semantic_outcome: "rejected", output: null, text: long });
  expect(world.exists("checked")).toBe(false);

  const cases = [
    [
      { price: { type: "number", multipleOf: 0.01 }, pair: { items: [{ type: "string" }] } },
      { price: 19.99, pair: ["a"] },
    ],
    [{ code: { type: "string", pattern: "(?i)^(?P<kind>[a-z]+)\\-\\d$" } }, { code: "AB-1" }],
    [{ kind: { type: "string", enum: ["a"], nullable: true } }, { kind: null }],
  ];
  for (const [properties, output] of cases) {
    const before = world.model.requests.length;
    expect(await world.ok(...ask, object(properties), JSON.stringify(output))).toMatchObject({ output });
    // A second request would be the provider's own objection, which a model would obey.
    expect(world.model.requests.length - before).toBe(1);
  }
});
