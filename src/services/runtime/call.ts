import { OrcrError } from "../../contract/errors.js";
import type { AgentEvent } from "../../contract/event.js";
import type { Caller } from "../../core/rights/caller.js";
import { redactorOf } from "../../core/secrets/redaction.js";
import type { Environment } from "../../os/environment.js";
import { Redactor, redactionWarning } from "../../os/secrets/redactor.js";
import { secretsOf } from "../../os/secrets/secrets.js";
import type { AgentRow } from "../../store/agents.js";
import type { Runtime } from "./runtime.js";

/** Where and how a verb was invoked, by the CLI, the SDK or the MCP server. Services read this, not `process`. */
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
  /** Why the caller's mock script can't be used. */
  scriptFault?: OrcrError;
  /** Set under `--deltas`. */
  deltas?: Deltas;
}

/** What a wait needs to stream deltas. */
export interface Deltas {
  /** Rings when more have come. */
  readonly bell: string;
  /** Tells the runners whose deltas to send: these nodes', and with `tree` their descendants'. */
  want(ids: string[], tree: boolean): void;
  /** Emits this agent's from now on. */
  follow(agent: AgentRow): void;
  /** Emits these events, and the deltas that have come, each in its place. */
  interleave(readEvents: () => AgentEvent[]): void;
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

/** For what an agent or a run writes for others to read. The root caller's secrets are those of its environment. */
export function redactOwn<Value>({ runtime, caller, env, warn }: Call, value: Value): Value {
  const redactor = caller.node
    ? redactorOf(runtime.store, caller.node.id, env)
    : new Redactor(secretsOf(Object.entries(env)));
  const redacted = redactor.redact(value);
  if (redactor.found.size > 0) warn(redactionWarning(redactor.names));
  return redacted;
}
