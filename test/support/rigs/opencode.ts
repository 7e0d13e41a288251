import { chatDialect } from "../model/chat.js";
import type { Rig } from "./rig.js";

export const opencodeRig: Rig = {
  provider: "opencode",
  dialect: chatDialect,
  env: (modelUrl) => ({
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    // Optimising its code and collecting its garbage cost more than a short turn gains.
    BUN_JSC_useDFGJIT: "0",
    BUN_JSC_useGC: "0",
    // In case it still installs its plugin package.
    npm_config_registry: modelUrl,
    npm_config_offline: "true",
  }),
  files: (modelUrl) => ({
    // A third of each start otherwise goes to reading its catalogue of models and installing its plugin package.
    ".cache/opencode/models.json": "{}",
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": JSON.stringify({
      packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } },
    }),
    ".config/opencode/opencode.json": JSON.stringify({
      model: "scripted/first",
      enabled_providers: ["scripted"],
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${modelUrl}/v1`, apiKey: "dummy" },
          // Version 2 would compact the largest prompt to fit its default context.
          // A model's name on the wire is its name in opencode, so that tests can look for it.
          models: {
            first: {
              id: "scripted/first",
              limit: { context: 10_000_000, output: 32_000 },
              modalities: { input: ["text", "image"], output: ["text"] },
            },
            other: { id: "scripted/other", modalities: { input: ["text"], output: ["text"] } },
          },
        },
      },
      agent: { title: { disable: true } },
      share: "disabled",
      snapshot: false,
    }),
  }),
  sessionsDir: ".local/share/opencode",
  otherModel: "scripted/other",
};

export const opencode2Rig: Rig = { ...opencodeRig, provider: "opencode2" };
