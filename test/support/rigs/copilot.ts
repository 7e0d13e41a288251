import { chatDialect } from "../model/chat.js";
import type { Rig } from "./rig.js";

export const copilotRig: Rig = {
  provider: "copilot",
  dialect: chatDialect,
  env: (modelUrl) => ({
    COPILOT_PROVIDER_BASE_URL: `${modelUrl}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy",
    // It would compact the largest prompt to fit its default context.
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "10000000",
    COPILOT_MODEL: "scripted-first",
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
  }),
  files: () => ({}),
  sessionsDir: ".copilot/session-state",
  otherModel: "scripted-other",
};
