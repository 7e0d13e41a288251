import { readdirSync, statSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { findInProject } from "../../config/load.js";
import { clip } from "../../contract/clip.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import type { Environment } from "../../os/environment.js";
import { findProgram } from "../../os/executable.js";
import { isDirectory } from "../../os/files.js";
import { Tail } from "../../os/streams/tail.js";
import type { Call } from "../runtime/call.js";

// What a run is to run: a command that was given, or a saved workflow.

/** For a file with no `#!` line. */
const INTERPRETERS = new Map([
  [".sh", "bash"],
  [".js", "node"],
  [".mjs", "node"],
  [".cjs", "node"],
  [".py", "python3"],
]);
const HEAD_BYTES = 1024;
/** What editors and merges leave beside a file. */
const NOT_A_WORKFLOW = /(~|\.(bak|orig|swp|md|json|txt))$/;

/** Refuses a missing program now, not when a run starts unattended. Every run has `orcr` on its PATH. */
export function requireRunnable([program = ""]: string[], cwd: string, env: Environment): void {
  if (program === "orcr" || findProgram([program.includes("/") ? resolve(cwd, program) : program], env)) return;
  const hint = /\s/.test(program)
    ? "Give each word as an argument of its own, or run a shell line with: -- sh -c 'LINE'"
    : "Check its name, and that it is executable (chmod +x). A file in the run's directory needs ./ before it.";
  throw new OrcrError("invalid_input", `There is no program "${clip(program, 200)}" to run.`, { hint });
}

/** The command for the file `NAME` or `NAME.EXT`: the project's, else the user's. */
export function savedCommand({ runtime: { home } }: Call, name: string, cwd: string): string[] {
  const folders = [findInProject("workflows", cwd, home) ?? [], home.path("workflows")].flat();
  const saved = folders.map(filesIn);
  const named = (file: string): boolean => nameOf(file) === name;
  const [file, other] = saved.find((files) => files.some(named))?.filter(named) ?? [];
  if (other) {
    throw new OrcrError("ambiguous", `Both ${file} and ${other} are the workflow "${name}".`, { hint: "Rename one." });
  }
  if (file) return commandFor(file);
  const known = saved.flat().map(nameOf);
  throw new OrcrError("not_found", `There is no saved workflow "${name}", and no command was given.`, {
    hint: known.length > 0 ? choiceHint(name, known) : `Add -- COMMAND, or save it as .orcr/workflows/${name}.sh.`,
    details: { name, searched: folders },
  });
}

function filesIn(folder: string): string[] {
  if (!isDirectory(folder)) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith(".") && !NOT_A_WORKFLOW.test(name))
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

function nameOf(file: string): string {
  return basename(file, extname(file)).toLowerCase();
}

/** Names the interpreter, so that a file works without the mode bit that a download or a checkout may lose. */
function commandFor(file: string): string[] {
  using program = Tail.open(file);
  const head = program?.read(0, HEAD_BYTES).toString() ?? "";
  const shebang = /^\ufeff?#!(.+)/.exec(head)?.[1]?.trim().split(/\s+/);
  const interpreter = shebang ?? [INTERPRETERS.get(extname(file).toLowerCase()) ?? []].flat();
  if (interpreter.some((word) => /sh$/.test(word)) && /^[\ufeff\ufffd]|\r/.test(head)) {
    const message = `${file} has Windows line endings or a byte order mark, which a shell misreads.`;
    throw new OrcrError("invalid_input", message, { hint: "Save it as plain UTF-8 with LF line endings." });
  }
  if (interpreter.length > 0 || findProgram([file], {})) return [...interpreter, file];
  throw new OrcrError("invalid_input", `Nothing says how to run ${file}.`, { hint: "Start it with a #! line." });
}
