import { z } from "zod/v3";
import { settingResult } from "../../contract/setting.js";
import { setConfig } from "../../services/setup/config.js";
import { configKey, editProject } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Set one key in a config file, keeping the rest and its comments.",
  details: "The value is checked first, and a wrong one changes nothing. The result is what the key now comes to here.",
  examples: [
    ["Run more turns at once", "orcr config set max_live 50"],
    ["Give a project a role", `orcr config set --project profiles.docs '{"permissions": "edit", "timeout": "10m"}'`],
  ],
  input: {
    key: configKey,
    value: z
      .union([z.string(), z.number(), z.array(z.unknown()), z.record(z.unknown())])
      .describe("Text, a number, or JSON for a list or a group of keys."),
    project: editProject,
  },
  positionals: ["key", "value"],
  results: [settingResult],
  errors: ["invalid_state"],
  run: async (input, context) => ({ result: await setConfig(context, input) }),
});
