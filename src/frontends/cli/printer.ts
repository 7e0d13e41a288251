import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { loadUserConfig } from "../../config/load.js";
import { OrcrError } from "../../contract/errors.js";
import { choiceHint } from "../../contract/suggest.js";
import { CALLER_VARIABLE } from "../../contract/variables.js";
import { FORMATS } from "../../contract/vocabulary.js";
import type { Environment } from "../../os/environment.js";
import { Home } from "../../os/home.js";
import { exactLine, stringifyExact } from "../../os/json/exact.js";
import type { Printer } from "./formats/index.js";

/** The flags that choose a printer. */
export interface Asked {
  json: boolean;
  brief: boolean;
  format: unknown;
  streams: boolean;
  deltas: boolean;
}

export function jsonPrinter(indent?: number): Printer {
  return {
    line: (line) => `${stringifyExact(line)}\n`,
    envelope: (envelope) => ({ stdout: exactLine(envelope, indent) }),
  };
}

/** What was probably meant by a command line that can't be parsed, so that its error comes in that form. */
export function guessFrom(argv: string[]): Asked {
  const words = argv.flatMap((arg) => arg.split("="));
  const format = FORMATS.find((one) => words.includes("--format") && words[words.indexOf("--format") + 1] === one);
  const json = argv.includes("--json");
  return { json, brief: false, format: json ? undefined : format, streams: false, deltas: false };
}

/** Only the code of the chosen form is loaded. */
export async function choosePrinter(asked: Asked, env: Environment): Promise<Printer> {
  // The skill tells an agent to expect JSON, and some agents' shells are terminals.
  const isScoped = Boolean(env[CALLER_VARIABLE] ?? env.ORCR_ID);
  const format = formatOf(asked) ?? (isScoped || asked.brief ? "json" : await defaultFormat(env));
  const printer =
    format === "json"
      ? jsonPrinter(asked.json || asked.brief || asked.streams || !isTerminal(1) ? undefined : 2)
      : (await import("./formats/index.js")).printerOf(format, asked.deltas, env);
  if (format === "json" && !asked.brief) return printer;
  const reader = { isScoped, isPerson: !asked.brief };
  const shorten = asked.brief
    ? (await import("../../verbs/shared/brief/index.js")).briefEnvelope
    : (await import("../../verbs/shared/brief/person.js")).envelopeForPerson;
  return { line: (line) => printer.line(line), envelope: (envelope) => printer.envelope(shorten(envelope, reader)) };
}

function formatOf({ json, format, streams }: Asked): (typeof FORMATS)[number] | undefined {
  const known = FORMATS.find((one) => one === (format ?? (json ? "json" : undefined)));
  if (format !== undefined && !known) {
    throw new OrcrError("invalid_input", `--format: expected one of ${FORMATS.join(", ")}.`, {
      hint: choiceHint(String(format), [...FORMATS]),
      details: { input: "format" },
    });
  }
  const clash = json && known !== "json" ? "--json" : streams && known === "markdown" ? "a stream" : null;
  if (clash)
    throw new OrcrError("usage", `--format ${known} and ${clash} don't go together.`, { hint: "Give one of them." });
  return known;
}

async function defaultFormat(env: Environment): Promise<"json" | "text"> {
  if (!isTerminal(1)) return "json";
  // A faulty file is for the verb to report.
  const config = await loadUserConfig(new Home(env)).catch(() => null);
  return config?.terminal_format === "text" && isatty(1) ? "text" : "json";
}

/** node:tty would cost every verb a few milliseconds. This takes /dev/null for one too. */
export function isTerminal(fd: number): boolean {
  return fstatSync(fd).isCharacterDevice();
}
