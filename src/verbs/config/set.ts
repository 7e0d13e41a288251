import { z } from "zod/v3";
import { BUILT_IN_PROFILES } from "../../config/defaults.js";
import { setKey } from "../../config/edit.js";
import { valueAt } from "../../config/keys.js";
import { settingResult } from "../../contract/setting.js";
import { configKey, editConfig, editProject, settingAfterEdit } from "../shared/config-input.js";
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
  async run({ key, value, project }, context) {
    const before = await editConfig(context, project, (target) => setKey(target, key, value));
    const setting = await settingAfterEdit(context, key);
    const [group, name = "", field] = key.split(".");
    if (project && name && /^(user|default)$/.test((await settingAfterEdit(context, `${group}.${name}`)).source ?? ""))
      context.warn(`It was set, but the project is not trusted, so its profile ${name} doesn't replace yours.`);
    else if (group === "profiles" && field && Object.hasOwn(BUILT_IN_PROFILES, name) && !valueAt(before, [group, name]))
      context.warn(
        `This replaces the whole built-in profile ${name}, its permissions too. Set the rest of what you want.`,
      );
    if (!project && setting.source === "project") context.warn(`It was set, but here ${setting.file} overrides it.`);
    return { result: setting };
  },
});
