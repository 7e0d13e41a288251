import fc from "fast-check";
import { expect, test } from "vitest";
import { parseExact, stringifyExact } from "../../src/os/json/exact.js";
import { parseOutput } from "../../src/processes/runner/parse-output.js";
import { runs } from "../support/seeds.js";
import { createWorld } from "../support/world.js";

const object = (properties, more = {}) => JSON.stringify({ type: "object", properties, ...more });
const STRICT = object({ id: { type: "integer" } }, { required: ["id"], additionalProperties: false });

test.each(["9007199254740993", "-1152921504606846976", "0.12345678901234567890", "1e-400"])(
  "%s keeps its digits",
  async (digits) => {
    const json = `{"ids":[1,${digits}],"note":"\\" ${digits}"}`;
    const { output } = await parseOutput(json, { properties: { ids: { items: { type: "number", maximum: 1e17 } } } });
    expect(stringifyExact(output)).toBe(json);
  },
);

test.each([
  ["1e400", {}],
  ["1e-99999999", { multipleOf: 2 }],
  ["9007199254740993", { maximum: 9007199254740992 }],
  ["1.00000000000000000001", { type: "integer" }],
])("%s is not validated by its rounding against %j", async (digits, items) => {
  const { miss } = await parseOutput(`{"ids": [2, ${digits}]}`, { properties: { ids: { items } } });
  expect(miss).toContain(`${digits} at answer/ids/1`);
});

test("multipleOf goes by a long number's own digits, and says nothing of another number", async () => {
  const properties = { price: { multipleOf: 0.01 }, "a/b": { items: { multipleOf: 2 } } };
  const json = '{"id":9007199254740993,"price":19.99,"a/b":[18014398509481986]}';
  expect(stringifyExact((await parseOutput(json, { properties })).output)).toBe(json);
  expect((await parseOutput('{"a/b":[9007199254740993]}', { properties })).miss).toContain('"multipleOf": 2');
});

test("any JSON is printed as it was read, with a long number beside it", () => {
  const roundTrips = fc.property(fc.jsonValue(), fc.bigInt(), (value, id) => {
    const json = `[${JSON.stringify(value)},${id}]`;
    expect(stringifyExact(parseExact(json))).toBe(json);
  });
  fc.assert(roundTrips, runs(500));
});

test("a long number reaches the check, every later reader and the SDK whole", async () => {
  const world = await createWorld({ env: { API_TOKEN: "plum-0123456789abcdef" } });
  const long = '{"id":9007199254740993}';
  const ask = ["agent ask --name a --key k --check", "cat >> checked", "--schema", STRICT, long] as const;
  const asked = [await world.orcr(...ask), await world.orcr(...ask), await world.orcr("agent wait a")];
  for (const { stdout } of asked) expect(stdout).toContain(`"output":${long}`);
  expect(world.read("checked")).toBe(long + long);
  const program = `require("${world.stage}/dist/sdk.cjs").createOrcr().agent.wait({ target: "a" })
    .then(({ turns }) => console.log(turns[0].output))`;
  expect(await world.run(["node", "-e", program]).done).toMatchObject({ stdout: "{ id: 9007199254740993n }\n" });
});

test("and an agent in a sandbox", async () => {
  const world = await createWorld({ programs: ["claude"], config: { default_provider: "claude" } });
  const script = world.write("ask.sh", "orcr agent ask -a mock --name b --schema {} '[9007199254740993]'");
  expect((await world.ok("agent ask", `@sh sh ${script}`)).text).toContain('"output":[9007199254740993]');
});

test("any double passes, however it is spelled, and so do digits in a string", async () => {
  const doubles = fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), runs(500));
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
  const ask = ["agent ask --retries 0 --schema"] as const;
  expect((await world.orcr(...ask, STRICT, long)).stdout).toContain('"output":{"id":9007199254740993}');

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
