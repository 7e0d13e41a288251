import { type ConfigTarget, projectTarget } from "../../config/edit.js";
import { getSetting, loadLayers } from "../../config/layers.js";
import { messageOf, OrcrError } from "../../contract/errors.js";
import type { Setting } from "../../contract/setting.js";
import { requireUnconfined } from "../../core/rights/rights.js";
import { Home } from "../../os/home.js";
import { warnOfUnknownProviders } from "../../services/start/unknown-providers.js";
import { text, toggle } from "./inputs.js";
import type { Context } from "./verb.js";

export const configKey = text.max(500).describe("A key, with dots between its parts, as in providers.codex.model.");
export const editProject = toggle.describe("Edit the project's .orcr/config.json rather than your own.");

/** Makes an edit to the user's or the project's file, and puts it into effect. */
export async function editConfig<Result>(
  context: Context,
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

/** What the key comes to after an edit. The edit stands even if a fault elsewhere keeps that from being known. */
export async function settingAfterEdit(context: Context, key: string): Promise<Setting> {
  try {
    return getSetting(await loadLayers(context.env, context.cwd()), key);
  } catch (thrown) {
    if (!(thrown instanceof OrcrError)) throw thrown;
    if (thrown.failure.code === "config_invalid")
      context.warn(`The edit was made, but a fault is left. ${messageOf(thrown)}`);
    return { key, value: null, source: null, file: null };
  }
}
