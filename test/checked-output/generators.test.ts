import { once } from "node:events";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import { parseOutput } from "../../src/processes/runner/parse-output.js";
import { compileOutputSchema } from "../../src/services/output-schema/compile.js";
import { runs } from "../support/seeds.js";
import { createWorld } from "../support/world.js";

const DRAFT_4 = "http://json-schema.org/draft-04/schema#";
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const TEXT = { type: "string" };
const code = (zod) => {
  const text = zod.string().regex(/^a[\w-.]$/);
  return zod.object({ pair: zod.tuple([text, zod.number().positive()]), again: text.nullable() });
};
const CODES = [
  { pair: ["a.", 1], again: null },
  { pair: ["a.", 0], again: null },
];

test.each([
  ["an escaped hyphen", { pattern: "^\\d+\\-\\d+\\_\\ $" }, "1-2_ ", "1+2_ "],
  ["a flag", { pattern: "(?i)^(?!x)[a-z]+$" }, "ABC", "XYZ"],
  ["a scoped flag", { pattern: "^(?i:a)b$" }, "Ab", "AB"],
  ["Python's groups and anchors", { pattern: "\\A(?P<q>['\"])\\w+(?P=q)\\Z" }, "'a'", "'a\""],
  ["Go's classes", { pattern: "^[[:alpha:]]\\p{Greek}$" }, "aα", "1α"],
  ["a hyphen after a class, and a lookahead", { pattern: "^(?!x)[\\w-.]+$" }, "a-.", "x"],
  [
    "groups of one name",
    { patternProperties: { "^a(?<n>1)": TEXT, "^b(?P<n>2)": TEXT }, additionalProperties: false },
    { b2: "" },
    { b1: "" },
  ],
  ["bare braces", { pattern: "^{.*}$" }, "{a}", "a"],
  [
    "a pattern of names",
    { patternProperties: { "^x\\-": TEXT }, additionalProperties: false },
    { "x-a": "" },
    { xa: "" },
  ],
  ["a tuple with no $schema", { items: [TEXT], additionalItems: false }, ["a"], ["a", "b"]],
  ["a new tuple under an old $schema", { $schema: DRAFT_7, prefixItems: [TEXT], items: false }, ["a"], [1]],
  [
    "draft 4's bounds",
    { $schema: DRAFT_4, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false },
    1,
    0,
  ],
  ["draft 4's id", { $schema: DRAFT_4, items: { $ref: "#a" }, definitions: { a: { id: "#a", ...TEXT } } }, ["a"], [1]],
  ["a type's name as an $id", { $id: "Page<User>", type: "array", items: { $ref: "Page<User>" } }, [[]], [1]],
  ["dependencies", { dependencies: { a: ["b"] } }, { a: 1, b: 1 }, { a: 1 }],
  ["a nullable enum", { ...TEXT, enum: ["a"], nullable: true }, null, "b"],
  [
    "OpenAPI's components",
    { allOf: [{ $ref: "#/components/schemas/A" }], components: { schemas: { A: { ...TEXT, nullable: true } } } },
    null,
    1,
  ],
  ["a generic's name", { $ref: "#/$defs/Page[main.User]", $defs: { "Page[main.User]": TEXT } }, "a", 1],
  ["schemars' integers", { type: "integer", format: "uint64", minimum: 0, maximum: 2 ** 64 }, 1, -1],
  ["TypeBox's recursion", { $id: "Node", type: "array", items: { $ref: "Node" } }, [[]], [[1]]],
  [
    "a repeated $id",
    {
      prefixItems: [
        { $id: "A", ...TEXT },
        { $id: "A", type: "null" },
      ],
    },
    ["a", null],
    [null, null],
  ],
  ["pointers as $id", { $id: DRAFT_7, properties: { a: { $id: "#/properties/a", ...TEXT } } }, { a: "" }, { a: 1 }],
  ["a file as $id", { $id: "file:///schemas/a.json", items: { $ref: "#/$defs/a" }, $defs: { a: TEXT } }, ["a"], [1]],
  ["unevaluatedItems", { contains: TEXT, unevaluatedItems: false }, ["a"], ["a", 1]],
  [
    "$dynamicRef",
    {
      $ref: "list",
      $defs: {
        mine: { $dynamicAnchor: "entry", ...TEXT },
        list: { $id: "list", items: { $dynamicRef: "#entry" }, $defs: { any: { $dynamicAnchor: "entry" } } },
      },
    },
    ["a"],
    [1],
  ],
  ["a name that every object inherits", { required: ["constructor"] }, { constructor: 1 }, {}],
  ["zod 4", z.toJSONSchema(code(z)), ...CODES],
  ["zod 4 for OpenAPI", z.toJSONSchema(code(z), { target: "openapi-3.0" }), CODES[0], { pair: [], again: 1 }],
  ["zod 3 with a name", zodToJsonSchema(code(z3), "Code"), ...CODES],
])("a schema with %s judges rightly", async (_, schema, good, bad) => {
  const validate = await compileOutputSchema(schema);
  expect([await validate(good), await validate(bad)]).toEqual([null, expect.stringMatching(/^answer/)]);
});

test("multipleOf goes by decimal digits", async () => {
  const validate = await compileOutputSchema({ multipleOf: 0.01 });
  const property = fc.asyncProperty(fc.integer(), fc.integer({ min: 1, max: 9 }), async (cents, digit) => {
    expect(await validate(Number(`${cents}e-2`))).toBeNull();
    expect(await validate(Number(`${cents}${digit}e-3`))).toContain("multipleOf");
  });
  await fc.assert(property, { ...runs(100), examples: [[1999, 1]] });
  expect([await validate(1e308), await validate(1e-9)]).toEqual([null, expect.any(String)]);
});

test("a $ref is never fetched or read from a file", async () => {
  const world = await createWorld();
  world.write("a.schema.json", JSON.stringify({ $schema: DRAFT_7 }));
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests))).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  for (const base of [`http://127.0.0.1:${server.address().port}`, pathToFileURL(world.cwd).href]) {
    const schema = JSON.stringify({ $id: `${base}/root.json`, $ref: "a.schema.json" });
    const { error } = await world.fails("invalid_input", "agent ask --schema", schema, "1");
    expect(error.message).toContain("a $ref leads outside it");
  }
  expect(requests).toBe(0);
});

test.each([
  [{ $ref: "#" }, "leads back to itself"],
  [{ $schema: DRAFT_7, $ref: "#/definitions/a", definitions: { a: { $ref: "#/definitions/a" } } }, "leads back"],
  [{ $ref: "#/$ref" }, "points at no schema"],
  [{ $ref: "#/$defs/a", $defs: {} }, "#/$defs/a"],
  [{ pattern: "(" }, "Unterminated group"],
  [{ properties: { a: { required: true } } }, "schema/properties/a/required: expected array"],
  [{ items: [{ prefixItems: [TEXT] }] }, "mixes drafts"],
])("the schema %j is refused with its cause", async (schema, cause) => {
  const refusal = { code: "invalid_input", message: expect.stringContaining(cause) };
  await expect(compileOutputSchema(schema)).rejects.toMatchObject({ failure: refusal });
});

test("an answer that can't be validated is a miss, not a crash or a hang", async () => {
  const backtracking = await compileOutputSchema({ pattern: "^(a+)+$" }, 1000);
  expect(await backtracking(`${"a".repeat(60)}!`)).toContain("takes too long");
  const looping = await compileOutputSchema({ dependentSchemas: { a: { $ref: "#" } } });
  expect(await looping({ a: 1 })).toContain("leads back to itself");
  const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
  expect(await parseOutput(nested(100_000), {})).toEqual({ miss: "It nests over 200 levels deep." });
  const world = await createWorld();
  const { output } = await world.ok("agent ask --schema", '{"items": {"$ref": "#"}}', nested(200));
  expect(JSON.stringify(output)).toBe(nested(200));
});
