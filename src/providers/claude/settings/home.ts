import { join, resolve } from "node:path";
import { userHome } from "../../../os/environment.js";
import type { Installation } from "../../shared/provider.js";

export const RETENTION =
  "Claude deletes a session after 30 days, unless cleanupPeriodDays in its settings says otherwise.";

export function claudeHome({ env, cwd }: Installation): string {
  return resolve(cwd, env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude"));
}
