import { formatMarkdownish } from "clipanion/lib/format.js";
import { REHEARSAL } from "../../contract/notes.js";
import { BUILT_IN_PROVIDERS } from "../../providers/registry.js";
import { SUMMARIES } from "../../verbs/catalog/summaries.js";
import { commandLineOf, type Parameter, placeholderOf, usageOf } from "../../verbs/shared/parameters.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";

const PROVIDERS = `Providers (-a): ${BUILT_IN_PROVIDERS.map(({ name }) => name).join(", ")}, and any ACP agent in config.`;

const INTRODUCTION = `orcr starts coding agents, lets them delegate, and reports every outcome as one JSON envelope.

Examples:
  orcr agent ask -a codex "Which test is flaky?" --format text
  orcr agent run -a claude --path review/auth -p "Review src/auth.ts"
  orcr agent wait 'review/*' && orcr agent resume review/auth "Now fix it"`;

/** Lists every verb, or those of a group such as `agent`. */
export function overview(group: string): string {
  const verbs = SUMMARIES.filter(({ name }) => group === "" || name.startsWith(`${group} `));
  const width = Math.max(...verbs.map(({ name }) => name.length));
  return sections(
    group === "" && INTRODUCTION,
    `Verbs:\n${verbs.map(({ name, summary }) => `  ${name.padEnd(width)}  ${summary}`).join("\n")}`,
    verbs.some(({ takesProvider }) => takesProvider) && `${PROVIDERS}\n${REHEARSAL}`,
    "Every verb takes `--format text` for a person, `--format markdown` for a CI job, and `--brief` for an agent.\n" +
      "`orcr VERB --help` explains one verb. `orcr contract` describes them all as JSON.",
  );
}

export function verbHelp(verb: NamedVerb): string {
  const parameters = commandLineOf(verb);
  const kinds = verb.results.map(({ kind }) => kind).join(" or ");
  return sections(
    `Usage: ${usageOf(verb)}`,
    wrap(`${verb.summary} ${verb.details ?? ""}`),
    `Examples:\n${verb.examples.map(([what, command]) => `  # ${what}\n  ${command}`).join("\n")}`,
    `Arguments and flags:\n${parameters.map(entry).join("\n")}`,
    "agent" in verb.input && PROVIDERS,
    kinds !== "" && `Its JSON envelope is of kind ${kinds}: see \`orcr contract --schema ${verb.results[0]?.kind}\`.`,
  );
}

function entry(parameter: Parameter): string {
  const { key, flag, short, choices, repeatable, description } = parameter;
  const name = flag === null ? key.toUpperCase() : [short, flag].filter(Boolean).join(", ");
  const head = `${name} ${flag === null && !choices ? "" : placeholderOf(parameter)}`.trim();
  return `  ${head}${repeatable ? "…" : ""}\n      ${description}`;
}

function wrap(text: string): string {
  const format = { header: String, bold: String, error: String, code: (code: string): string => code };
  return formatMarkdownish(text, { format, paragraphs: true }).replace(/ +$/gm, "").trimEnd();
}

function sections(...parts: (string | false)[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
