import { BUILT_IN_PROFILES } from "../../config/defaults.js";
import { type ConfigTarget, projectTarget, setKey, unsetKey } from "../../config/edit.js";
import { getSetting, loadLayers } from "../../config/layers.js";
import { valueAt } from "../../config/schema.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { Setting } from "../../contract/setting.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { Home } from "../../os/home.js";
import type { Connectable } from "../runtime/call.js";
import { warnOfUnknownProviders } from "../start/unknown-providers.js";

interface Edit {
  key: string;
  project?: boolean;
}

/** Sets a key, and warns if the edit has less or more effect than it seems to. */
export async function setConfig(
  context: Connectable,
  { key, value, project }: Edit & { value: unknown },
): Promise<Setting> {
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
  return setting;
}

export async function unsetConfig(context: Connectable, { key, project }: Edit): Promise<Setting> {
  await editConfig(context, project, (target) => unsetKey(target, key));
  return settingAfterEdit(context, key);
}

/** Makes an edit to the user's or the project's file, and puts it into effect. */
async function editConfig<Result>(
  context: Connectable,
  project: boolean | undefined,
  edit: (target: ConfigTarget) => Promise<Result>,
): Promise<Result> {
  const home = new Home(context.env);
  if (context.env.ORCR_ID) requireUnconfined((await context.connect({ despiteConfig: true })).caller, "change config");
  const result = await edit(project ? projectTarget(home, context.cwd()) : { layer: "user", file: home.config });
  // Runners work from the store's copy, and a higher max_live starts queued turns.
  if (!project) warnOfUnknownProviders(await context.connect({ despiteConfig: true }), context.env);
  return result;
}

/** The key's effective value after an edit. If the config is invalid elsewhere, the value is null and the edit stays. */
async function settingAfterEdit(context: Connectable, key: string): Promise<Setting> {
  try {
    return getSetting(await loadLayers(context.env, context.cwd()), key);
  } catch (thrown) {
    if (!(thrown instanceof OrcrError)) throw thrown;
    if (thrown.failure.code === "config_invalid")
      context.warn(`The edit was made, but a fault is left. ${messageOf(thrown)}`);
    return { key, value: null, source: null, file: null };
  }
}
