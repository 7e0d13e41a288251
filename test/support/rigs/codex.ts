import { responses } from "../model/responses.js";
import type { Rig } from "./rig.js";

export const codexRig: Rig = {
  provider: "codex",
  dialect: responses,
  env: () => ({ SCRIPTED_API_KEY: "dummy" }),
  files: (modelUrl) => ({
    ".codex/config.toml": `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
# These would fetch their catalogues from the vendor.
features.apps = false
features.plugins = false
# The TUI would record this itself.
tui.screen_reader_detection_done = true

[model_providers.scripted]
name = "scripted"
base_url = "${modelUrl}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
`,
  }),
  sessionsDir: ".codex/sessions",
  otherModel: "gpt-5.5",
};
