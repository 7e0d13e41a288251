import { expect } from "vitest";
import { TOKENS } from "../../support/model/script.js";
import { type Check, lastRequest } from "../trial.js";

const SCHEMA = {
  type: "object",
  properties: { verdict: { type: "string" } },
  required: ["verdict"],
  additionalProperties: false,
};

/** The agent says its prompt back, with orcr's words around it, so the answer has to be a code block. */
const block = (verdict: string) => `\`\`\`json\n${JSON.stringify({ verdict })}\n\`\`\``;

export const outputChecks: Check[] = [
  {
    name: "the provider takes --schema itself",
    needs: ["native_schema"],
    async run({ setUp, subject }) {
      const world = await setUp();
      const answer = '{"verdict":"safe"}';
      const turn = await world.ok("agent ask --name a --schema", JSON.stringify(SCHEMA), answer);
      expect(turn).toMatchObject({ output: { verdict: "safe" }, semantic_outcome: "validated", retries: 0 });
      if (subject.real) expect(lastRequest(world)).toContain('"required":["verdict"]');
      expect((await world.ok("agent logs a --last-response")).text).toBe(turn.text);
    },
  },
  {
    name: "an answer that misses the check goes back to the same session with the reason",
    needs: ["resume"],
    async run({ setUp, claims }) {
      const world = await setUp();
      world.write("reason.txt", block("right"));
      const flags = ["--schema", JSON.stringify(SCHEMA), "--check", "grep -q right || ! cat reason.txt"];
      const turn = await world.ok("agent ask --name a", ...flags, block("wrong"));
      expect(turn).toMatchObject({ output: { verdict: "right" }, semantic_outcome: "validated", retries: 1 });
      if (claims("usage")) expect(turn.usage.output_tokens).toBeGreaterThanOrEqual(2 * TOKENS.output);
    },
  },
];
