import { unsetKey } from "../../config/edit.js";
import { settingResult } from "../../contract/setting.js";
import { configKey, editConfig, editProject, settingAfterEdit } from "../shared/config-input.js";
import { defineVerb } from "../shared/verb.js";

export default defineVerb({
  summary: "Remove one key from a config file, keeping the rest and its comments.",
  details: "A key that is not set is no error. The result is what the key now comes to here.",
  examples: [["Go back to the default", "orcr config unset max_live"]],
  input: { key: configKey, project: editProject },
  positionals: ["key"],
  results: [settingResult],
  errors: ["invalid_state"],
  async run({ key, project }, context) {
    await editConfig(context, project, (target) => unsetKey(target, key));
    return { result: await settingAfterEdit(context, key) };
  },
});
