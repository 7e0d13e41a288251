import { accessSync, constants } from "node:fs";
import { OrcrError, systemCode } from "../../contract/errors.js";
import { ROLE_VARIABLE } from "../../os/programs.js";
import type { PaneRequest } from "./driver.js";

/**
 * Wraps `argv` in a change of directory. Hosts quietly start a pane in $HOME when they can't enter its directory, so the
 * pane enters it itself, or exits. The shell gets the request as arguments and never reads them as code.
 */
export function paneCommand({ cwd, argv }: PaneRequest): string[] {
  try {
    accessSync(`${cwd}/`, constants.X_OK);
  } catch (thrown) {
    throw new OrcrError("invalid_input", `Can't enter the directory ${cwd} (${systemCode(thrown)}).`, {
      hint: "Give --cwd a directory that exists.",
    });
  }
  return ["/bin/sh", "-c", `unset ${ROLE_VARIABLE}; cd "$1" && shift && exec "$@"`, "orcr", cwd, ...argv];
}
