import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod/v3";
import { type Environment, userHome } from "../../os/environment.js";
import { makePrivateDirectory, projectFolders, writePrivateFile } from "../../os/files.js";
import { merged, readConfig } from "../acp/confinement.js";
import type { Launch } from "../shared/session.js";

export function configsIn(folder: string): string[] {
  return [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
}

/** Adds to the config that opencode takes from its environment, which ranks above its files. */
export function withConfig({ OPENCODE_CONFIG_CONTENT = "" }: Environment, ...more: object[]): Environment {
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify(more.reduce(merged, parse(OPENCODE_CONFIG_CONTENT))) };
}

/** The opencode agent that orcr's config defines. Switching a session to it proves that the config was applied. */
export const AGENT = "orcr";

/**
 * The actions that need no approval. `external_directory` is safe, since the tool itself still asks, with its path. An
 * MCP tool is named `<server>_<tool>`.
 */
function allowedActions({ mcpServers }: Launch): string[] {
  const added = Object.keys(mcpServers).map((server) => `${server.replace(/[^\w-]/g, "_")}_*`);
  return ["external_directory", "doom_loop", "todowrite", "skill", ...added];
}

const rulesSchema = z.record(z.union([z.string(), z.record(z.string())]));
const configSchema = z.object({ permission: rulesSchema });
type Rules = z.infer<typeof rulesSchema>;

/** The config that confines version 1. An agent's rules come after all others, and the last that matches wins. */
export function confineVersion1(launch: Launch): object {
  const { external_directory: outside, ...users } = usersRules(launch);
  const permission = {
    ...replacing(users, "allow", "ask"),
    ...Object.fromEntries(allowedActions(launch).map((action) => [action, "allow"])),
    external_directory: replacing(startingWith("allow", outside), "ask", "allow"),
    // A subagent's requests for approval never reach the client, and nor does a question.
    ...{ task: "deny", question: "deny", plan_enter: "deny", plan_exit: "deny" },
  };
  return { agent: { [AGENT]: { mode: "primary", permission } }, default_agent: AGENT };
}

/** The user's own rules are repeated among orcr's, so that what they deny stays denied. */
function usersRules({ env, cwd, loadsProject }: Launch): Rules {
  const own = join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "opencode");
  const project = loadsProject ? projectFolders(cwd).flatMap((folder) => [folder, join(folder, ".opencode")]) : [];
  const configs = [
    ...[...configsIn(own), env.OPENCODE_CONFIG ?? "", ...project.flatMap(configsIn)].map(readConfig),
    parse(env.OPENCODE_CONFIG_CONTENT ?? ""),
    { permission: parse(env.OPENCODE_PERMISSION ?? "") },
  ];
  const rules: Rules = Object.assign({}, ...configs.map((config) => configSchema.safeParse(config).data?.permission));
  const { "*": general, ...specific } = rules;
  return { "*": startingWith("ask", general), ...specific };
}

/** A rule that gives `effect` for whatever this one doesn't match. */
function startingWith(effect: string, rule: Rules[string] = {}): Rules[string] {
  return typeof rule === "string" ? { "*": rule } : { "*": effect, ...rule };
}

function replacing(rules: object | string, from: string, to: string): object {
  return JSON.parse(JSON.stringify(rules), (_, value) => (value === from ? to : value));
}

/** Its own `opencode_*` tools move the session, make worktrees and schedule work, and most of them never ask. */
const DENIED = ["opencode_*", "subagent", "question"];

/**
 * The config that confines version 2. An approval that the user once saved beats any rule that asks, so a plugin has
 * the last word on each call. It is not consulted on what the user's rules deny.
 */
export function confineVersion2(launch: Launch, folder: string): object {
  const denials = DENIED.map((action) => ({ action, resource: "*", effect: "deny" }));
  const allowed = `^(${allowedActions(launch).join("|").replaceAll("*", ".*")})$`;
  const setup = `
    await permission.hook("evaluate", (call) => {
      if (call.effect !== "deny") call.effect = /${allowed}/.test(call.action) ? "allow" : "ask";
    });
    await agent.transform((agents) =>
      agents.update("${AGENT}", ({ permissions }) => void permissions.push(...${JSON.stringify(denials)})),
    );`;
  return withPlugin(folder, setup);
}

/** Version 2 would end its turn before a subagent in the background has finished. Version 1 ignores this config. */
export function awaitSubagents(folder: string): object {
  const setup = `
    await tool.hook("execute.before", (call) => {
      if (call.tool === "subagent") call.input = { ...call.input, background: false };
    });`;
  return withPlugin(folder, setup);
}

function withPlugin(folder: string, setup: string): object {
  const plugin = makePrivateDirectory(join(folder, "plugin"));
  const source = `export default {
  id: "orcr",
  async setup({ permission, agent, tool }) {${setup}
  },
};
`;
  writePrivateFile(join(plugin, "index.js"), source);
  return { plugins: [plugin] };
}
