/** One step of a prompt that scripts the mock. */
export interface Step {
  directive: Directive;
  argument: string;
}

const DIRECTIVES = ["say", "sleep", "sh", "write", "ask", "block", "fail", "crash", "recall", "cost", "on"] as const;
type Directive = (typeof DIRECTIVES)[number];

/** A line such as `@sleep 2s` is a directive. Any other line is said back as it is. */
export function parseScript(prompt: string): Step[] {
  return prompt.split("\n").map((line) => {
    const [, word, argument = ""] = /^@(\w+)(?: (.*?))?\r?$/s.exec(line) ?? [];
    const directive = DIRECTIVES.find((known) => known === word);
    return directive ? { directive, argument } : { directive: "say", argument: line };
  });
}

/** Splits `FILE TEXT` and the like at the first space. */
export function splitWord(argument: string): [string, string] {
  const [word = "", ...rest] = argument.split(" ");
  return [word, rest.join(" ")];
}
