/** A shell reports a death by signal as this plus the signal's number. */
export const SIGNALLED = 128;

/** The words as a POSIX shell command line, in which none of them is read as code. */
export function shellWords(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}

/** Lines that export the variables. A shell can't pass on one whose name is not an identifier. */
export function shellExports(env: Record<string, string>): string {
  // With `command`, a variable that this shell keeps read-only doesn't end the script.
  return Object.entries(env)
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => `command export ${name}=${shellWords(value)}`)
    .join("\n");
}
