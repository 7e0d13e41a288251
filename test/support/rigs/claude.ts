import { anthropic } from "../model/anthropic.js";
import type { Rig } from "./rig.js";

export const claudeRig: Rig = {
  provider: "claude",
  dialect: anthropic,
  env: (modelUrl) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "dummy-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  }),
  files: () => ({}),
  sessionsDir: ".claude/projects",
  otherModel: "claude-haiku-4-5",
};
