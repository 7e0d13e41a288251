import { chatDialect } from "../model/chat.js";
import type { Rig } from "./rig.js";

export const qwenRig: Rig = {
  provider: "qwen",
  dialect: chatDialect,
  env: () => ({
    QWEN_USAGE_STATISTICS_ENABLED: "false",
    QWEN_DISABLE_AUTO_TITLE: "1",
    // As for Gemini.
    QWEN_CODE_NO_RELAUNCH: "true",
    NODE_OPTIONS: "--max-semi-space-size=128",
  }),
  files(modelUrl) {
    const model = (id: string, image: boolean) => ({
      id,
      envKey: "SCRIPTED_API_KEY",
      baseUrl: `${modelUrl}/v1`,
      generationConfig: {
        // It would compact the largest prompt to fit its default context.
        contextWindowSize: 10_000_000,
        modalities: { image },
        // With no limit of the user's, it starts a reply that was cut again, with a higher one.
        samplingParams: { max_tokens: 32_000 },
      },
    });
    return {
      ".qwen/settings.json": JSON.stringify({
        $version: 4,
        security: { auth: { selectedType: "openai" } },
        env: { SCRIPTED_API_KEY: "dummy-0123456789" },
        modelProviders: { openai: [model("scripted-first", true), model("scripted-other", false)] },
        model: { name: "scripted-first" },
        general: { enableAutoUpdate: false, preventSystemSleep: false },
        telemetry: { enabled: false },
      }),
    };
  },
  sessionsDir: ".qwen/projects",
  otherModel: "scripted-other",
};
