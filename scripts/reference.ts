import { BUILT_IN_PROFILES, DEFAULT_CONFIG } from "../src/config/defaults.js";
import { ROWS, type Row } from "../src/config/settings.js";
import { ERRORS } from "../src/contract/errors.js";
import type { Contract, VerbDescription } from "../src/verbs/shared/describe.js";
import type { JsonSchema } from "../src/verbs/shared/json-schemas.js";
import { flagOf } from "../src/verbs/shared/parameters.js";

/** The pages of docs/reference, by path. */
export function referencePages(contract: Contract, schemas: Record<string, JsonSchema>): Record<string, string> {
  const errors = Object.entries(ERRORS).map(([name, { exit, meaning }]) => [code(name), exit, meaning]);
  const named = (entries: object): unknown[][] => Object.entries(entries).map(([name, value]) => [code(name), value]);
  const profiles = Object.entries(BUILT_IN_PROFILES).map(([name, profile]) => [
    code(name),
    profile.description,
    profile.permissions ?? "the default",
    profile.allowed_tools?.join(", ") ?? "all",
  ]);
  return {
    "docs/reference/verbs.md": page(
      "Verbs",
      "This page lists every command of orcr's, with its arguments, its result and its errors. `--help` shows one in the terminal:",
      example("orcr agent ask --help"),
      table(
        ["Verb", "What it does"],
        contract.verbs.map(({ name, summary }) => [`[${code(name)}](#${name.replaceAll(" ", "-")})`, summary]),
      ),
      "Every verb also takes `--json`, [`--brief`](../output.md#brief-results) and [`--format`](../output.md#text).",
      `Any verb can fail with ${contract.common_errors.map(code).join(", ")}.`,
      ...contract.verbs.flatMap(verbSection),
    ),
    "docs/reference/errors.md": page(
      "Errors",
      "When a verb fails, `error.code` in its [envelope](../output.md) is one of the codes below, and orcr exits with the number " +
        "beside it. Have your script test the code, never the message:",
      example(
        'envelope=$(orcr agent inspect nobody 2>/dev/null) || echo "exit $?"',
        'echo "$envelope" | jq -r .error.code   # not_found',
      ),
      table(["Code", "Exit", "Meaning"], errors),
    ),
    "docs/reference/variables.md": page(
      "Variables",
      "These are orcr's environment variables. You set those that change how it works, such as `ORCR_HOME`. orcr sets the " +
        "others for the processes that their row begins with. For example, this gives one command a store of its own:",
      example("ORCR_HOME=$(mktemp -d) orcr agent ls"),
      table(["Variable", "Meaning"], named(contract.variables)),
    ),
    "docs/reference/settings.md": settingsPage(),
    "docs/reference/config.md": page(
      "Config",
      "This page lists every key of [config](../setup.md#config), the built-in profiles, and the limits that no key changes. " +
        "`orcr config` reads and sets the keys:",
      example("orcr config get max_live"),
      "The file is `$ORCR_HOME/config.json`. It is JSON with comments, and its schema is `schemas/config.json`. The default " +
        "durations below are in milliseconds.",
      table(["Key", "Default", "Meaning"], configRows(schemas.config ?? {}, "", DEFAULT_CONFIG)),
      "## Built-in profiles",
      table(["Profile", "Role", "Permissions", "Tools"], profiles),
      "## Fixed limits",
      table(["Limit", "Value"], named(contract.limits)),
    ),
  };
}

function settingsPage(): string {
  const rows = (cells: (row: Row) => unknown[]): unknown[][] =>
    ROWS.map(([, row]) => [
      code(flagOf(row.flag.name)),
      ...cells(row).map((cell) => (cell === true ? "yes" : cell || "")),
    ]);
  const sources = rows(({ flag, from: { profile, parent, config } }) => [
    profile && code(profile),
    parent,
    config && code(parent === "same provider" ? `providers.NAME.${config}` : config),
    flag.default && String(flag.default) && code(String(flag.default)),
  ]);
  const effects = rows(({ flag, from, rules }) => {
    const isOn = (verb: string): boolean => flag.verbs.some((group) => group === verb || group === "turn");
    return [
      `${from.fork === "copy" ? "copied" : "reset"}${isOn("fork") ? ", or the flag" : ""}`,
      isOn("verify"),
      { match: "must match", replace: "a retry replaces it", ignore: "ignored" }[rules.key],
      rules.restartsTui,
      rules.needs && code(rules.needs[0]),
    ];
  });
  return page(
    "Settings",
    "A setting is a value that an agent starts with, such as its permissions or its model. This page says where each comes " +
      "from when you give no flag, and what it affects later. This agent has its timeout from a flag, and the rest by default:",
    example('orcr agent ask --timeout 5m "Which command runs the tests?"'),
    "`agent run`, `agent ask` and `fanout` take every flag below, and [Verbs](verbs.md#agent-run) says what each means.",
    "## Where a value comes from",
    "The first column that has a value wins. With `same provider`, a profile or a parent counts only if it has the " +
      "new agent's provider. An empty default is off or none. [Permissions](../permissions.md) has the further rules " +
      "for modes, folders, hosts, trust and limits.",
    table(["Flag", "Profile key", "From the parent", "Config key", "Default"], sources),
    "## What a value affects",
    "A call that repeats a [key](../workflows.md#keys) fails with `key_conflict` if a setting that must match differs. A value " +
      "other than the default is `unsupported` where `orcr providers` doesn't list the capability.",
    table(["Flag", "In a fork", "On `verify`", "Under the same key", "A change restarts a TUI", "Capability"], effects),
  );
}

function verbSection({ name, usage, summary, errors, reference }: VerbDescription): string[] {
  if (!reference) return [];
  const own = reference.parameters.filter(({ name }) => !["--json", "--brief", "--format"].includes(name));
  const parameters = own.map(({ name, short, type, choices, repeatable, description }) => [
    [short, name].flatMap((word) => (word ? code(word) : [])).join(", "),
    `${choices?.join(", ") ?? (type === "boolean" ? "" : type)}${repeatable ? " (repeatable)" : ""}`,
    description,
  ]);
  const examples = reference.examples.map(({ what, command }) => `# ${what}\n${command}`);
  return [
    `## ${name}`,
    code(usage),
    `${summary} ${reference.details ?? ""}`.trim(),
    example(...examples),
    ...(own.length > 0 ? [table(["Argument", "Value", "Meaning"], parameters)] : []),
    `Result: ${reference.kinds.map(code).join(" or ") || "none"}. Errors: ${errors.map(code).join(", ") || "the common ones"}.`,
  ];
}

function configRows({ properties }: JsonSchema, prefix: string, defaults: object): unknown[][] {
  const keys = Object.entries((properties ?? {}) as Record<string, JsonSchema>).filter(([key]) => key !== "$schema");
  return keys.flatMap(([key, schema]) => {
    const usual: unknown = Reflect.get(defaults, key);
    const choices = schema.enum ? ` One of ${(schema.enum as string[]).join(", ")}.` : "";
    return [
      [code(prefix + key), typeof usual === "object" ? "" : (usual ?? ""), `${schema.description ?? ""}${choices}`],
      ...configRows(schema, `${prefix}${key}.`, Object(usual)),
      ...configRows(Object(schema.additionalProperties), `${prefix}${key}.NAME.`, {}),
    ];
  });
}

function page(title: string, ...parts: string[]): string {
  return `${[`# ${title}`, "<!-- Generated by `npm run generate`. -->", ...parts].join("\n\n")}\n`;
}

function example(...lines: string[]): string {
  return ["```sh", ...lines, "```"].join("\n");
}

function table(head: string[], rows: unknown[][]): string {
  const cell = (value: unknown): string => String(value).trim().replace(/[|*<]/g, "\\$&");
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

function code(text: string): string {
  return `\`${text}\``;
}
