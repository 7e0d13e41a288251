import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { makePrivateDirectory, writePrivateFile } from "../../os/files.js";
import { shellUnset } from "../../os/shell.js";

// opencode asks only about the programs that it finds in a command, so it would run `> file` unasked. It therefore
// gets a shell that runs nothing but what was approved.

export const UNAPPROVED = "orcr: this command was not approved.";

/** Writes that shell, and gives its path. It is named bash, since opencode identifies a shell by its name. */
export function writeShell(folder: string, withheld: string[]): string {
  const script = `#!/bin/sh
for command; do :; done
for approved in "\${0%/*}"/approved/*; do
  if printf %s "$command" | cmp -s - "$approved"; then
    ${shellUnset(withheld)}
    exec bash "$@"
  fi
done
echo "${UNAPPROVED}"
exit 126
`;
  const path = join(folder, "bash");
  writePrivateFile(path, script, 0o700);
  return path;
}

export function approveCommand(folder: string, command: string): void {
  writePrivateFile(join(makePrivateDirectory(join(folder, "approved")), randomUUID()), command);
}
