import { installationResult, installSkill } from "../../services/setup/skill.js";
import { toggle } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Put the skill where agents look for skills.",
  details: "Run it again after an upgrade. A file that differs is kept beside the new one. No settings are changed.",
  examples: [
    ["For all your projects", "orcr skill install"],
    ["For everyone who works on this one", "orcr skill install --project"],
  ],
  input: { project: toggle.describe("Install it in this directory, to be committed, instead of in your home.") },
  results: [installationResult],
  errors: [],
  run: async (input, context) => installSkill(await context.connect({ despiteConfig: true }), input),
});
