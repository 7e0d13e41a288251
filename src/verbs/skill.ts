import { z } from "zod/v3";
import { resultKind } from "../contract/envelope.js";
import { readSkill } from "../services/setup/skill.js";
import { defineVerb } from "./shared/verb.js";

const skillResult = resultKind("skill", () => ({
  name: z.string(),
  path: z.string().describe("The file within orcr's package."),
  text: z.string().describe("SKILL.md, in the Agent Skills format."),
}));

export default defineVerb({
  summary: "Give the skill that teaches an agent to use orcr.",
  details: "`orcr skill install` puts it where agents look.",
  examples: [["Read it", "orcr skill --format text"]],
  input: {},
  results: [skillResult],
  errors: [],
  run: async () => ({ result: readSkill() }),
});
