import type { PaneKey } from "../../contract/pane-key.js";

/** A command in tmux's own language. Only `command` and `branch` make one, so no text is ever read as syntax. */
export type Command = string & { readonly quoted: true };

export function command(...words: string[]): Command {
  return words.map(quote).join(" ") as Command;
}

/** The server tests `condition`, a format, and runs one side in the same step, so no other client comes between. */
export function branch(condition: string, then: Command[], otherwise: Command[], target?: string): Command {
  const test = command("if-shell", "-F", ...(target ? ["-t", target] : []), condition);
  return `${test} { ${sequence(then)} } { ${sequence(otherwise)} }` as Command;
}

/** A failure skips the commands after it. */
export function sequence(commands: Command[]): string {
  return commands.join(" ; ");
}

/** tmux ignores the case of a key's name, so only these two differ from orcr's. */
export function keyName(key: PaneKey): string {
  return key === "backspace" ? "BSpace" : key.replace(/^ctrl\+/, "C-");
}

/** Every ASCII character that could mean something to the parser becomes an octal escape. */
function quote(word: string): string {
  const octal = (character: string): string => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${word.replace(/[^\w ./\u0080-\uffff-]/g, octal)}"`;
}
