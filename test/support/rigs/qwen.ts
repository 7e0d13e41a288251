import { chatDialect } from "../model/chat.js";
import type { Rig } from "./rig.js";

export const qwenRig: Rig = {
  provider: "qwen",
  dialect: chatDialect,
  env: () => ({ QWEN_USAGE_STATISTICS_ENABLED: "false", QWEN_DISABLE_AUTO_TITLE: "1" }),
  files(modelUrl) {
    const model = (id: string, image: boolean) => ({
      id,
      envKey: "SCRIPTED_API_KEY",
      baseUrl: `${modelUrl}/v1`,
      // It would compact the largest prompt to fit its default context.
      generationConfig: { contextWindowSize: 10_000_000, modalities: { image } },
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
