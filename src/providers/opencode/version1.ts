import { join } from "node:path";
import { parse } from "jsonc-parser";
import { z } from "zod/v3";
import { userHome } from "../../os/environment.js";
import { projectFolders } from "../../os/files.js";
import type { Launch } from "../shared/session.js";
import { AGENT, allowedActions, configsIn, readConfig } from "./config.js";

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
