import { getSetting, loadLayers } from "../../config/layers.js";
import { settingResult } from "../../contract/setting.js";
import { text, toggle } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Show a setting's value here, and where it comes from.",
  examples: [
    ["Read one value", "orcr config get max_live | jq .result.value"],
    ["See a profile", "orcr config get profiles.reviewer"],
  ],
  input: {
    key: text.max(500).describe("A key, with dots between its parts, or a group of keys such as profiles.reviewer."),
    project: toggle.describe("Look only in the project's .orcr/config.json."),
  },
  positionals: ["key"],
  results: [settingResult],
  errors: [],
  async run({ key, project }, context) {
    return { result: getSetting(await loadLayers(context.env, context.cwd(), { onlyProject: project }), key) };
  },
});
