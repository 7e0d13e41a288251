import { geminiDialect } from "../model/gemini.js";
import type { Rig } from "./rig.js";

export const geminiRig: Rig = {
  provider: "gemini",
  dialect: geminiDialect,
  env: (modelUrl) => ({
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    GEMINI_API_KEY: "dummy",
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    // Otherwise it loads itself twice, the second time with a larger heap.
    GEMINI_CLI_NO_RELAUNCH: "true",
    // Part of its start-up is otherwise spent collecting garbage.
    NODE_OPTIONS: "--max-semi-space-size=128",
  }),
  files: () => ({
    ".gemini/settings.json": JSON.stringify({
      security: { auth: { selectedType: "gemini-api-key" } },
      // A fixed model spares the request that picks one.
      model: { name: "gemini-2.5-flash" },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      tools: { useRipgrep: false },
    }),
  }),
  sessionsDir: ".gemini/tmp",
  otherModel: "gemini-2.5-pro",
};
