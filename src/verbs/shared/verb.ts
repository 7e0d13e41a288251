import type { z } from "zod/v3";
import type { Report, ResultKind } from "../../contract/envelope.js";
import type { ErrorCode } from "../../contract/errors.js";
import type { TextSource } from "../../os/text.js";
import type { Call, Connectable } from "../../services/runtime/call.js";

/**
 * A verb, declared once. Its file's path is its name. The command line, `--help`, `orcr contract`, the schemas, the
 * reference, the SDK and the MCP tools all derive from this.
 */
export interface Verb<Shape extends z.ZodRawShape = z.ZodRawShape, Result = unknown> {
  summary: string;
  details?: string;
  examples: [what: string, command: string][];
  /** A key such as `promptFile` is the flag `--prompt-file`. A boolean takes no value; an array may be repeated. */
  input: Shape;
  /** The keys that are given by position instead, in order. An array takes the rest. `prompt` is also a flag. */
  positionals?: (keyof Shape & string)[];
  /** The last positional, if it takes all that follows `--`, also when an optional one before it is left out. */
  trailing?: keyof Shape & string;
  /** Groups of mutually exclusive keys. */
  exclusive?: (keyof Shape & string)[][];
  /** Maps a key to another key that must be given with it. */
  needs?: { [Key in keyof Shape]?: keyof Shape & string };
  /** The kinds of result that it can have, the usual one first. Empty if it prints no envelope when it succeeds. */
  results: ResultKind<Result>[];
  /** Besides those that any verb can have. */
  errors: ErrorCode[];
  /** Whether it waits, and so takes `--stream`. One that streams `turns` also takes `--deltas`. */
  streams?: true | "turns";
  /** Whether it needs the process's own terminal or stdio, and so is no SDK method or MCP tool. */
  cliOnly?: boolean;
  /** Null when the verb has written its own output. */
  run(input: Input<Shape>, context: Context): Promise<Report<Result> | null>;
}

export type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export interface Context extends Connectable {
  /** Null unless the verb was called from a command line. */
  terminal: Terminal | null;
  /** Replaces direct reads of the files that flags name, when this process has more access than its caller. */
  readFile?(path: string, source: TextSource): Promise<string>;
  /** Every verb, for those that describe the others. */
  verbs(): Promise<NamedVerb[]>;
}

export type NamedVerb = Verb & { name: string };

export interface Terminal {
  /** Whether a flag such as `--json` asks for the envelope, where a verb would print text of its own. */
  json: boolean;
  /** Whether a person can both see it and type: stdin and stdout are a terminal that can move its cursor. */
  isInteractive(): boolean;
  print(text: string): void;
  readStdin(source: TextSource): Promise<string>;
  /** Hands the process's stdio to another frontend until that is done. */
  show(frontend: "top" | "mcp", call: Call, options: { pattern?: string; all?: boolean }): Promise<void>;
}

/** The errors that any verb can have. */
export const COMMON_ERRORS: ErrorCode[] = [
  "usage",
  "invalid_input",
  "config_invalid",
  "store_unavailable",
  "not_permitted",
  "interrupted",
  "internal",
];

export function defineVerb<Shape extends z.ZodRawShape, Result>(verb: Verb<Shape, Result>): Verb<Shape, Result> {
  return verb;
}

export const TARGET_ERRORS: ErrorCode[] = ["not_found", "ambiguous"];
/** A provider or a host is missing, or doesn't work with this orcr. */
export const SETUP_ERRORS: ErrorCode[] = ["integration_missing", "host_unavailable", "protocol_mismatch"];
