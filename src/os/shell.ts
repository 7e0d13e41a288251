/** A shell reports a death by signal as this plus the signal's number. */
export const SIGNALLED = 128;
const IDENTIFIER = /^[A-Za-z_]\w*$/;

/** The words as a POSIX shell command line, in which none of them is read as code. */
export function shellWords(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

/** Lines that export the variables. A shell can't pass on one whose name is not an identifier. */
export function shellExports(env: Record<string, string>): string {
  // With `command`, a variable that this shell keeps read-only doesn't end the script.
  return Object.entries(env)
    .filter(([name]) => IDENTIFIER.test(name))
    .map(([name, value]) => `command export ${name}=${shellWords(value)}`)
    .join("\n");
}

/** A line of shell that removes these variables. A name that the shell can't spell would make it an error. */
export function shellUnset(names: string[]): string {
  return `unset -v ${names.filter((name) => IDENTIFIER.test(name)).join(" ")} 2>/dev/null`;
}
