import { expect, test } from "vitest";
import { compileOutputSchema } from "../../src/services/output-schema/compile.js";
import { TOKENS } from "../support/model/script.js";
import { createWorld } from "../support/world.js";

const SCHEMA = '{"type": "object", "properties": {"größe": {"type": "integer"}}, "required": ["größe"]}';

test("a miss is sent back with the reason until the retries are used up, and usage adds up", async () => {
  const world = await createWorld();
  const ask = ["agent ask --name a --retries 2 --schema", SCHEMA, '{"größe": "big"}'] as const;
  const { result } = await world.fails("output_invalid", ...ask);
  expect(result).toMatchObject({ semantic_outcome: "rejected", output: null, retries: 2 });
  expect(result.usage.output_tokens).toBe(3 * TOKENS.output);
  expect((await world.ok("agent logs a")).messages[2].text).toContain("answer/größe must be integer");
});

test("the answer may be the only code block in a reply, but not one of two", async () => {
  const world = await createWorld();
  const block = '```JSON\r\n{"größe": 1}\r\n```';
  expect((await world.ok("agent ask --schema", SCHEMA, `Here it is:\n${block}\nDone.`)).output).toEqual({ größe: 1 });
  await world.fails("output_invalid", "agent ask --retries 0 --schema", SCHEMA, `${block}\n${block}`);
});

test("a question is a failure to a caller who wants a checked answer, and the check holds after the answer", async () => {
  const world = await createWorld();
  await world.fails("blocked", "agent ask --name a --schema", SCHEMA, "@ask How big?");
  expect(await world.ok("agent answer a", '{"größe": 2}')).toMatchObject({ output: { größe: 2 } });
  expect(await world.ok("agent resume a hello")).toMatchObject({ output: null, semantic_outcome: "unknown" });
});

test.each([
  ["with a byte order mark, CRLF and comments", `\ufeff// sizes\r\n${SCHEMA.replace("]}", "],\r\n}")}\r\n\r\n`],
  ["as UTF-16", Buffer.from(`\ufeff${SCHEMA}`, "utf16le")],
])("a schema file saved %s is read", async (_, content) => {
  const world = await createWorld();
  world.write("my schema.json", content);
  expect((await world.ok("agent ask --schema", "my schema.json", '{"größe": 3}')).output).toEqual({ größe: 3 });
});

test("a file that is no usable schema is refused, with the cause, before anything starts", async () => {
  const world = await createWorld();
  const causes = {
    "": "is empty",
    '{"type": “object”}': "line 1, column 10",
    '{"type": "Object"}': "schema/type: expected one of array, boolean,",
    '{"properties": {"a": {"anyOf": [{"min_length": 1}]}}}': 'the keyword is "minLength"',
    '{"type": "object", "Required": ["a"]}': 'the keyword is "required"',
    '{"$ref": "other.json"}': "other.json",
    '{"verdict": "safe"}': '"verdict" is no keyword',
    [`{"name": "size", "description": "A size", "schema": ${SCHEMA}}`]: "accept any answer",
  };
  for (const [content, cause] of Object.entries(causes)) {
    world.write("schema.json", content);
    expect((await world.fails("invalid_input", "agent ask --schema schema.json hi")).error.message).toContain(cause);
  }
  expect((await world.ok("agent ls --all")).agents).toEqual([]);
});

test.each([
  ["http://json-schema.org/draft-04/schema#", "items"],
  ["http://json-schema.org/draft-07/schema#", "items"],
  ["https://json-schema.org/draft/2019-09/schema", "items"],
  ["https://json-schema.org/draft/2020-12/schema", "prefixItems"],
  [undefined, "prefixItems"],
])("a schema of the dialect %s is held to its own meaning", async ($schema, tuple) => {
  const validate = await compileOutputSchema({ $schema, "x-note": 1, [tuple]: [{ type: "string", format: "date" }] });
  expect([await validate(["2026-01-31"]), await validate(["soon"])]).toEqual([null, expect.stringContaining("date")]);
});

test("a miss names the property and the values, and a schema's own names and data are not taken for keywords", async () => {
  const properties = { Type: { enum: ["a", { Title: 1 }] } };
  const validate = await compileOutputSchema({
    properties,
    required: ["Type", "size"],
    additionalProperties: false,
    "x-note": { Title: 1 },
  });
  expect((await validate({ Type: "b", extra: 1 })).split("; ")).toEqual([
    'answer/Type must be equal to one of the allowed values: ["a",{"Title":1}]',
    'answer lacks "size"',
    "answer/extra is not allowed",
  ]);
});
