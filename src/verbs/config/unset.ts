import { settingResult } from "../../contract/setting.js";
import { unsetConfig } from "../../services/setup/config.js";
import { configKey, editProject } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Remove one key from a config file, keeping the rest and its comments.",
  details: "A key that is not set is no error. The result is what the key now comes to here.",
  examples: [["Go back to the default", "orcr config unset max_live"]],
  input: { key: configKey, project: editProject },
  positionals: ["key"],
  results: [settingResult],
  errors: ["invalid_state"],
  run: async (input, context) => ({ result: await unsetConfig(context, input) }),
});
