import { OrcrError } from "../../contract/errors.js";
import type { Caller } from "../../core/rights/caller.js";
import type { Environment } from "../../os/environment.js";
import type { Runtime } from "./runtime.js";

/** Where and how a verb was invoked, by the CLI, the SDK or the MCP server. Rules read this, not `process`. */
export interface Surroundings {
  env: Environment;
  /** Throws `invalid_input` if the directory has been deleted. */
  cwd(): string;
  /** Its reason is the `interrupted` error to report. */
  signal: AbortSignal;
  warn(message: string): void;
  /** Takes the lines of `--stream`. Null when no one wants them. */
  emit: ((line: object) => void) | null;
  /** Shows a line of progress to a person, if one is watching. */
  progress: ((text: string) => void) | null;
  /** Runs once the envelope has, or has not, been written out whole. The last one given runs first. */
  afterReport(callback: (received: boolean) => void): void;
}

/** A verb's invocation, connected to the store. */
export interface Call extends Surroundings {
  runtime: Runtime;
  caller: Caller;
}

export interface Connectable extends Surroundings {
  /** Opens the store, finds the caller and sweeps. With `despiteConfig` a broken config file is only a warning. */
  connect(options?: { despiteConfig: boolean }): Promise<Call>;
}

/** As much of a call as it takes to look something up for its caller. */
export type Asker = Pick<Call, "runtime" | "caller">;

export function cwdDeleted(): never {
  throw new OrcrError("invalid_input", "The current directory has been deleted.", { hint: "cd to one that exists." });
}
