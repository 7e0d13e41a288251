import { LAUNCH_VARIABLE } from "../../contract/variables.js";
import { type Environment, filterEnvironment } from "../../os/environment.js";
import { writePrivateFile } from "../../os/files.js";
import { roleArgument } from "../../os/processes/programs.js";
import { shellExports, shellWords } from "../../os/shell.js";
import { type HookKind, OWN_PROMPT_REFUSAL, type TuiCommand, type TuiSetup } from "../../providers/shared/tui.js";
import type { PaneFolder } from "./folder.js";

// What runs in a pane besides the TUI. It is shell, because a hook delays its TUI and Node takes ten times as long
// to start. `command -p` finds the system's programs whatever the agent's PATH is.

/**
 * These describe the terminal, so they come from the pane and not from the caller. Nothing else does: a host's own
 * variables name its socket, which controls every pane.
 */
export const TERMINAL_VARIABLES = ["TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES"];

const REFUSAL = {
  decision: "block",
  reason: OWN_PROMPT_REFUSAL,
  hookSpecificOutput: { hookEventName: "UserPromptSubmit", suppressOriginalPrompt: true },
};

const HOOK = `
payload=$(command -p mktemp "$folder/payload.XXXXXXXX") && command -p cat >"$payload" || exit 0
if [ "$1" = prompt ] && [ -s "$folder/muted" ]; then
  if command -p grep -qFf "$folder/muted" "$payload"; then
    command -p rm -f "$payload"
    echo ${shellWords(JSON.stringify(REFUSAL))}
    exit 0
  fi
  : >"$folder/muted"
fi
[ "$1" = hold ] && command -p mkfifo -m 600 "$payload.reply" && exec 3<>"$payload.reply"
echo "$1 \${payload##*/}" >>"$folder/journal"
case $1 in
  prompt) start_watcher ;;
  hold) IFS= read -r reply <&3 && printf '%s' "$reply" ;;
esac
exit 0
`;

/** The process that a hook starts, to have the journal read, when no runner is reading it. */
interface Watcher {
  argv: string[];
  env: Environment;
}

export function tuiSetupOf(folder: PaneFolder, watcher: Watcher | null): TuiSetup {
  const file = (name: string, content: string): string => {
    writePrivateFile(folder.path(name), content);
    return folder.path(name);
  };
  if (!watcher) return { file, hooks: null };
  const script = file("hook", preamble(folder, watcher) + HOOK);
  const hook = (kind: HookKind): string => shellWords(...markedShell(folder, "hook", script, kind));
  return { file, hooks: { prompt: hook("prompt"), hold: hook("hold"), note: hook("note") } };
}

/**
 * Writes the script that gives the TUI the agent's environment in place of the host server's, and records how it
 * exits, which no host does. Gives the argv that runs it, which holds no secret.
 */
export function writeLauncher(folder: PaneFolder, { argv, env }: TuiCommand, watcher: Watcher): string[] {
  const script = `${preamble(folder, watcher)}
command -p rm -f "$0"
echo "started $$" >>"$folder/journal" || exit
trap : INT QUIT
stopped=
trap stopped=yes TERM
(
  for name in $(command -p env | command -p sed -n 's/^\\([A-Za-z_][A-Za-z0-9_]*\\)=.*/\\1/p'); do
    case $name in ${TERMINAL_VARIABLES.join("|")}) ;; *) command unset "$name" ;; esac
  done
${shellExports(filterEnvironment(env, (name) => !TERMINAL_VARIABLES.includes(name)))}
  exec ${shellWords(...argv)}
) 2>>"$folder/stderr"
code=$?
echo "exited $code" >>"$folder/journal"
# Keeps the pane open after a failure, so that the runner can read the reason from its screen.
[ $code -ge 1 ] && [ $code -le 128 ] && [ -z "$stopped" ] && [ -e ${shellWords(folder.runnerMarker)} ] && command -p sleep 10
start_watcher
`;
  const launcher = folder.path("launch");
  writePrivateFile(launcher, script);
  writePrivateFile(folder.journal, "");
  return markedShell(folder, "pane", launcher);
}

/** Runs a script with the TUI's token and a role, which are its last arguments too: macOS hides a shell's variables. */
function markedShell({ token }: PaneFolder, role: string, ...script: string[]): string[] {
  const variables = [`${LAUNCH_VARIABLE}=${token}`, roleArgument(role)];
  return ["/usr/bin/env", ...variables, "/bin/sh", ...script, ...variables];
}

function preamble(folder: PaneFolder, { argv, env }: Watcher): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return `folder=${shellWords(folder.root)}
start_watcher() {
  [ -e ${shellWords(folder.runnerMarker)} ] || ${shellWords("/usr/bin/env", "-i", ...variables, ...argv)} >/dev/null 2>&1
}`;
}
