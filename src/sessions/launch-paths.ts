import { existsSync } from "node:fs";
import { OrcrError } from "../contract/errors.js";
import type { Provider } from "../providers/shared/provider.js";
import type { Launch } from "../providers/shared/session.js";

/** Throws if the cwd or the program is gone. `spawn` would fail with the same ENOENT for both. */
export function requireLaunchPaths(provider: Provider, { cwd, command: [program = ""] }: Launch): void {
  if (!existsSync(cwd)) {
    throw new OrcrError("agent_failed", `The agent's working directory ${cwd} is gone.`, {
      hint: "Create it again, then resume the agent with --recover.",
    });
  }
  if (!existsSync(program)) {
    throw new OrcrError("integration_missing", `${provider.name} is no longer at ${program}.`, {
      hint: provider.installHint,
    });
  }
}
