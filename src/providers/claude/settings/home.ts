import { join, resolve } from "node:path";
import { userHome } from "../../../os/environment.js";
import type { Installation } from "../../shared/provider.js";

export function claudeHome({ env, cwd }: Installation): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude"));
}
