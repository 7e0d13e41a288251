import { shellWords } from "../../../os/shell.js";
import { type Candidates, type Command, type Completable, LIST_FUNCTION } from "./commands.js";

const ACTIONS: Record<string, string> = { files: "_files", directories: "_files -/", nothing: " " };

/** Works both when it is sourced and as a file named `_orcr` on `fpath`. */
export function zshScript(commands: Command[]): string {
  return `#compdef orcr
# Completion of orcr for zsh. To load it, after compinit: eval "$(orcr completion zsh)"

# Sets what may follow these words. Fails if they begin no verb.
_orcr_command() {
  case $1 in
${commands.map(commandCase).join("\n")}
    *) return 1 ;;
  esac
}

${LIST_FUNCTION}

_orcr_listed() {
  local -a found=($(_orcr_list $1)) expl
  compset -P /
  _wanted $1 expl $1 compadd -a found
}

_orcr() {
  local verb= result=1
  local -a verbs specs
  _orcr_command ''
  while ((CURRENT > 2)) && _orcr_command "\${verb:+$verb }$words[2]"; do
    verb=\${verb:+$verb }$words[2]
    shift words
    ((CURRENT--))
  done
  if ((CURRENT == 2 && $#verbs)) && [[ $PREFIX != -* ]]; then _describe -t verbs verb verbs && result=0
  else _arguments -S : $specs && result=0
  fi
  return result
}

if [[ $funcstack[1] == _orcr ]]; then _orcr "$@"; else compdef _orcr orcr; fi
`;
}

function commandCase({ words, next, options, positionals }: Command): string {
  const verbs = next.map(({ word, summary }) => `${word}:${summary}`);
  const specs = [...options.flatMap(optionSpecs), ...positionals.map(positionalSpec)];
  const list = (items: string[]): string => `(${items.map((item) => `\n        ${shellWords(item)}`).join("")})`;
  return `    ${shellWords(words)})\n      verbs=${list(verbs)}\n      specs=${list(specs)} ;;`;
}

function optionSpecs({ key, flags, repeatable, description, offer }: Completable): string[] {
  const often = repeatable ? "*" : `(${flags.join(" ")})`;
  const meaning = `[${description.replace(/[\\[\]]/g, "\\$&")}]`;
  return flags.map((flag) => {
    if (offer === null) return `${often}${flag}${meaning}`;
    return `${often}${flag}${flag.startsWith("--") ? "=" : ""}${meaning}:${key}:${action(offer)}`;
  });
}

function positionalSpec({ key, repeatable, offer }: Completable): string {
  // Without _guard, zsh takes a word that starts with a dash for this argument, and completes no flag.
  const how = offer === null || offer === "nothing" ? `_guard "^-*" ${key}` : action(offer);
  return `${repeatable ? "*" : ""}:${key}:${how}`;
}

function action(offer: Candidates): string {
  return Array.isArray(offer) ? `(${offer.join(" ")})` : (ACTIONS[offer] ?? `{_orcr_listed ${offer}}`);
}
