import { expect, test } from "vitest";
import * as z3 from "zod/v3";
import * as z4 from "zod/v4";
import * as mini from "zod/v4/mini";
import { toJsonSchema } from "../../src/frontends/sdk/zod.js";
import { createWorld } from "../support/world.js";
import { runProgram } from "./program.js";

test.each([3, 4])("a zod %i schema checks the answer, and parses it into output", async (version) => {
  const seen = await runProgram(
    await createWorld(),
    async ({ orcr, failure, z3, z4 }, version) => {
      const z = (version === 3 ? z3 : z4) as typeof z4;
      const schema = z.object({
        words: z.string().transform((text) => text.split(" ")),
        score: z
          .number()
          .refine((score) => score !== 13, "unlucky")
          .default(5),
      });
      const ask = (prompt: string) => orcr.agent.ask({ schema, prompt, retries: 0 });
      const started = await orcr.agent.run({ schema, prompt: '{"words": "c", "score": 1}' });
      return {
        asked: (await ask('{"words": "a b"}')).output,
        awaited: (await started.wait()).output,
        fanned: (await orcr.fanout({ schema, items: ["d"], prompt: '{"words": "{item}"}' })).items[0].turn.output,
        missed: await failure(ask('{"words": 1}')),
        refused: await failure(ask('{"words": "a", "score": 13}')),
      };
    },
    version,
  );
  const rejected = { code: "output_invalid", result: { output: null, semantic_outcome: "rejected" } };
  expect(seen).toMatchObject({
    asked: { words: ["a", "b"], score: 5 },
    awaited: { words: ["c"], score: 1 },
    fanned: { words: ["d"], score: 5 },
    missed: rejected,
    refused: { ...rejected, message: expect.stringContaining("answer/score: unlucky") },
  });
});

test.each([
  ["3", z3.object({ why: z3.string().describe("One line.") })],
  ["4", z4.object({ why: z4.string().describe("One line.") })],
  ["mini", mini.object({ why: mini.string().register(mini.globalRegistry, { description: "One line." }) })],
])("an object of zod %s becomes a closed schema with its descriptions", async (_, schema) => {
  expect(await toJsonSchema(schema)).toMatchObject({
    properties: { why: { type: "string", description: "One line." } },
    required: ["why"],
    additionalProperties: false,
  });
});

test("a schema that JSON can't satisfy is refused before an agent starts", async () => {
  await expect(toJsonSchema(z4.object({ at: z4.date() }))).rejects.toMatchObject({
    failure: { code: "invalid_input" },
  });
});
