import { shellWords } from "../../../os/shell.js";
import { type Candidates, type Command, LIST_FUNCTION } from "./commands.js";

/** Keeps to bash 3.2, which macOS has, and needs nothing of the bash-completion package. */
export function bashScript(commands: Command[]): string {
  return `# Completion of orcr for bash. To load it: eval "$(orcr completion bash)"

# Sets what may follow these words. Fails if they begin no verb.
_orcr_command() {
  case $1 in
${commands.map(commandCase).join("\n")}
    *) return 1 ;;
  esac
}

# Sets what to offer for a verb's flag or nth argument. Fails if that takes no value.
_orcr_value() {
  case "$1 $2" in
${commands.flatMap(valueCases).join("\n")}
    *) return 1 ;;
  esac
}

${LIST_FUNCTION}

_orcr() {
  local line=$COMP_LINE words=() at word
  # bash breaks words at = and : too, so what no blank divides is joined again.
  for ((at = 0; at <= COMP_CWORD; at++)); do
    word=\${COMP_WORDS[at]}
    if ((at == 0)) || [[ $line == [[:space:]]* ]]; then words+=("$word"); else words[\${#words[@]} - 1]+=$word; fi
    line=\${line#*"$word"}
  done
  local last=$((\${#words[@]} - 1)) verb= verbs= flags= offer= flag= count=0 dashes=
  _orcr_command ""
  for ((at = 1; at < last; at++)); do
    _orcr_command "\${verb:+$verb }\${words[at]}" || break
    verb=\${verb:+$verb }\${words[at]}
  done
  ((at == last)) || verbs=
  for ((; at < last; at++)); do
    word=\${words[at]}
    if [[ $flag ]]; then flag=
    elif [[ $dashes || $word != -?* ]]; then count=$((count + 1))
    elif [[ $word == -- ]]; then dashes=yes
    elif _orcr_value "$verb" "$word"; then flag=$word
    fi
  done
  word=\${words[last]} offer=
  if [[ $flag ]]; then _orcr_value "$verb" "$flag"
  elif [[ ! $dashes && $word == --*=* ]]; then _orcr_value "$verb" "\${word%%=*}"; word=\${word#*=}
  elif [[ ! $dashes && $word == -* ]]; then offer=$flags
  else _orcr_value "$verb" "$count" || offer=\${verbs:-$flags}
  fi
  COMPREPLY=()
  [[ $offer == :files ]] && return
  compopt +o default 2>/dev/null
  case $offer in
    :directories) compopt -o dirnames 2>/dev/null; return 0 ;;
    :*) offer=$(_orcr_list "\${offer#:}")
      [[ $word == /* ]] && offer=/\${offer//$'\\n'/ /} ;;
  esac
  local IFS=$' \\n' one
  for one in $offer; do [[ $one == "$word"* ]] && COMPREPLY+=("$one"); done
  return 0
}

complete -o default -F _orcr orcr
`;
}

function commandCase({ words, next, options }: Command): string {
  const verbs = next.map(({ word }) => word).join(" ");
  const flags = options.map(({ flags: [long] }) => long).join(" ");
  return `    ${shellWords(words)}) verbs=${shellWords(verbs)} flags=${shellWords(flags)} ;;`;
}

function valueCases({ words, options, positionals }: Command): string[] {
  const patterns = [
    ...options.map(({ flags, offer }) => ({
      offer,
      pattern: flags.map((flag) => shellWords(`${words} ${flag}`)).join("|"),
    })),
    ...positionals.map(({ repeatable, offer }, at) => ({
      offer,
      pattern: repeatable ? `${shellWords(`${words} `)}[0-9]*` : shellWords(`${words} ${at}`),
    })),
  ];
  return patterns.flatMap(({ offer, pattern }) =>
    offer ? [`    ${pattern}) offer=${shellWords(encode(offer))} ;;`] : [],
  );
}

function encode(offer: Candidates): string {
  if (Array.isArray(offer)) return offer.join(" ");
  return offer === "nothing" ? "" : `:${offer}`;
}
