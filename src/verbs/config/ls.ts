import { z } from "zod/v3";
import { listSettings, loadLayers } from "../../config/layers.js";
import { resultKind } from "../../contract/envelope.js";
import { settingSchema } from "../../contract/setting.js";
import { toggle } from "../shared/inputs.js";
import { defineVerb } from "../shared/verb.js";

const settingsResult = resultKind("settings", () => ({ settings: z.array(settingSchema) }));

export default defineVerb({
  summary: "List every setting that has a value here, and where each comes from.",
  examples: [["See what is not a default", `orcr config ls | jq '.result.settings[] | select(.source != "default")'`]],
  input: { project: toggle.describe("List only what the project's .orcr/config.json sets.") },
  results: [settingsResult],
  errors: [],
  async run({ project }, context) {
    const layers = await loadLayers(context.env, context.cwd(), { onlyProject: project });
    return { result: { settings: listSettings(layers) } };
  },
});
