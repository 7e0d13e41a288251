import { join, resolve } from "node:path";
import { userHome } from "../../../os/environment.js";
import type { Installation } from "../../shared/provider.js";

export function codexHome({ env, cwd }: Installation): string {
  return resolve(cwd, env.CODEX_HOME || join(userHome(env), ".codex"));
}
