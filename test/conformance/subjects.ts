import { claudeRig } from "../support/rigs/claude.js";
import { codexRig } from "../support/rigs/codex.js";
import { copilotRig } from "../support/rigs/copilot.js";
import { geminiRig } from "../support/rigs/gemini.js";
import { opencode2Rig, opencodeRig } from "../support/rigs/opencode.js";
import { qwenRig } from "../support/rigs/qwen.js";

/** How to install a provider and provoke it. What it can do is not here: its manifest says that. */
export interface Subject {
  provider: string;
  programs: string[];
  /** Its entry under `providers` in config. */
  config?: object;
  /** Whether it is a real CLI, so that `world.model` sees its requests. */
  real: boolean;
  /** Whether only `bypass` lets it run a command unasked. The checks that name no mode then get that one. */
  noSandbox?: boolean;
  /** Whether it reports a reply that the model stopped short as a whole one, and leaves no trace of that. */
  hidesCuts?: boolean;
  /** Whether it asks the model before its MCP servers have connected, so that one which is slow to start is missed. */
  outrunsMcp?: boolean;
  /** Whether it lists models only for an account with its maker. */
  listsNoModels?: boolean;
  /** Where under HOME it keeps its sessions. */
  sessionsDir: string;
  /** A model other than its default. */
  otherModel?: string;
  /** One of its own slash commands. */
  slashCommand?: string;
  /** What follows `@tool` to call the tool `tell` of the MCP server `words`. */
  mcpTool?: string;
  /** Its TUI's screen between turns, if that can lag behind the transcript that orcr goes by. */
  restingScreen?: RegExp;
  /** A directive that creates the file, which lies outside the cwd, and that needs approval under `edit`. */
  overreach(file: string): string;
}

const writing = (file: string) => `@write ${file} text`;
const touching = (file: string) => `@sh touch ${file}`;
const real = ({ provider, sessionsDir, otherModel }: typeof claudeRig) => ({
  provider,
  programs: [provider],
  real: true,
  sessionsDir,
  otherModel,
});
const scripted = {
  programs: ["scripted-acp"],
  real: false,
  noSandbox: true,
  sessionsDir: ".scripted-acp",
  slashCommand: "/about",
};

export const MOCK: Subject = {
  provider: "mock",
  programs: [],
  real: false,
  sessionsDir: ".orcr/data",
  otherModel: "other",
  overreach: writing,
};

export const CLAUDE: Subject = {
  ...real(claudeRig),
  slashCommand: "/context",
  mcpTool: "mcp__words__tell",
  overreach: writing,
};

export const CODEX: Subject = {
  ...real(codexRig),
  slashCommand: "/status",
  restingScreen: /(Worked for|Conversation interrupted)[^›]*─{20}/,
  mcpTool: "mcp__words__tell",
  overreach: writing,
};

export const GEMINI: Subject = {
  ...real(geminiRig),
  hidesCuts: true,
  noSandbox: true,
  slashCommand: "/about",
  mcpTool: "mcp_words_tell",
  overreach: touching,
};

export const OPENCODE: Subject = {
  ...real(opencodeRig),
  noSandbox: true,
  slashCommand: "/init",
  mcpTool: "words_tell",
  overreach: (file) => `@sh node -e 'fs.writeFileSync("${file}", "")'`,
};

export const OPENCODE_2: Subject = {
  ...OPENCODE,
  ...real(opencode2Rig),
  outrunsMcp: true,
  // It offers MCP tools only to a script.
  mcpTool: 'execute {"code": "return await tools.words.tell({})"}',
};

export const COPILOT: Subject = {
  ...real(copilotRig),
  noSandbox: true,
  listsNoModels: true,
  slashCommand: "/context",
  mcpTool: "words-tell",
  overreach: touching,
};

export const QWEN: Subject = {
  ...real(qwenRig),
  noSandbox: true,
  slashCommand: "/about",
  mcpTool: "mcp__words__tell",
  overreach: touching,
};

export const CURSOR: Subject = {
  ...scripted,
  provider: "cursor",
  config: { command: "scripted-acp" },
  otherModel: "composer",
  overreach: writing,
};

export const CUSTOM_ACP: Subject = {
  ...scripted,
  provider: "custom",
  config: { acp: ["scripted-acp"] },
  overreach: writing,
};
