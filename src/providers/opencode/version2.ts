import { join } from "node:path";
import { makePrivateDirectory, writePrivateFile } from "../../os/files.js";
import type { Launch } from "../shared/session.js";
import { AGENT, allowedActions } from "./config.js";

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
