import { anthropic } from "../model/anthropic.js";
import type { Rig } from "./rig.js";

/** What Claude's TUI saves once a person has been through its first run, and has approved the key. */
export const ONBOARDED = { hasCompletedOnboarding: true, customApiKeyResponses: { approved: ["dummy-key"] } };

export const claudeRig: Rig = {
  provider: "claude",
  dialect: anthropic,
  env: (modelUrl) => ({
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: "dummy-key",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  }),
  files: () => ({ ".claude.json": JSON.stringify(ONBOARDED) }),
  sessionsDir: ".claude/projects",
  otherModel: "claude-sonnet-4-6",
};
