import type * as Generated from "./generated-types.js";

// The SDK's public types. This file and the generated one are published as they are, so they import nothing else:
// a user needs neither zod's types nor Node's.

export type * from "./generated-types.js";

declare global {
  interface AbortSignal {
    readonly aborted: boolean;
  }
}

/** Every verb as a method. It reads `process.env` and `process.cwd()` at each call, as the CLI would. */
export declare const orcr: Orcr;

/** Like `orcr`, with an environment, a directory or a home for warnings of its own. */
export declare function createOrcr(options?: OrcrOptions): Orcr;

/** The loop that a run, or an agent below one, belongs to: `nightly` for `nightly/r82c9s/triage`. */
export declare function loopNameFrom(path: string): string;

export interface OrcrOptions {
  /** Over `process.env`, as in `{ ORCR_HOME: "/tmp/orcr" }`. Undefined removes a variable. */
  env?: Record<string, string | undefined> | undefined;
  /** Where agents work and relative files are found. Default: `process.cwd()`. */
  cwd?: string | undefined;
  /** Gets each warning of each call. Default: `process.emitWarning`, once for each text. */
  onWarning?: ((message: string) => void) | undefined;
}

export interface Orcr extends Generated.Verbs {
  /**
   * Runs `work` with its paths relative to `path`, also across awaits. Scopes nest, within the caller's own scope;
   * a leading `/` starts from the root. `{rand}` is drawn once for the whole scope.
   */
  scope<Result>(path: string, work: () => Result): Result;
}

export interface CallOptions {
  /** Does what SIGINT does to the CLI: it interrupts a turn that this call started, and otherwise ends the waiting. */
  signal?: AbortSignal | undefined;
}

/** `500ms`, `90s`, `5m`, `1h30m`, or milliseconds. A number from 1 to 999 is refused as ambiguous. */
export type Duration = string | number;

/** A schema of zod 3 or 4. */
export interface ZodSchema<Output> {
  parseAsync(value: unknown): Promise<Output>;
}

/** A zod schema, a JSON Schema, or the name of a file that has one. */
export type OutputSchema<Output> = ZodSchema<Output> | string | object;

/** A call that can only return with a valid answer: it has a schema, waits to the end, and fails if blocked. */
export interface Checked<Output> {
  /** A zod schema. `output` is what it parses the answer to. */
  schema: ZodSchema<Output>;
  wait?: undefined;
  failBlocked?: true | undefined;
  stream?: undefined;
}

/** A call that has begun, and yields what `--stream` would print. The loop throws if the call fails. */
export interface Stream<Line, Result> extends AsyncIterable<Line> {
  /** What the call comes to. Leaving the loop early ends a `follow`; any other call goes on. */
  readonly result: Promise<Result>;
}

/** An agent's verbs, bound to its id, so that they mean the same agent in any scope and after its path is reused. */
export interface AgentHandle<Output = unknown> extends Generated.AgentVerbs {
  readonly id: string;
  readonly path: string;
  readonly ref: string;
  /** A directory of its own, which it knows as `$ORCR_AGENT_DATA_DIR`. For an unmanaged agent it throws. */
  readonly dataDir: string;
  /** Waits until its newest turn, queued messages included, settles or blocks. */
  wait(input?: Omit<Generated.AgentWaitInput, "target" | "any" | "new">): Promise<Generated.Turn<Output | null>>;
  /** Its events from the first, or after `since`, until its turn settles or blocks. */
  events(input?: Omit<Generated.AgentInspectInput, "target">): AsyncIterable<Generated.AgentEvent>;
  /** Its text as the model writes it, from the start of the current message until its turn settles or blocks. */
  deltas(input?: Omit<Generated.AgentInspectInput, "target" | "since">): AsyncIterable<Generated.DeltaLine>;
}

/** What every failed call throws. `kind` names the shape of `result`, which is what the call had to report. */
export type OrcrError = Error &
  Generated.Failure & {
    /** What the CLI would have exited with. */
    exitCode: number;
    warnings: string[];
  } & (
    | { kind: "error"; result: null }
    | { [Kind in keyof Generated.Results]: { kind: Kind; result: Generated.Results[Kind] } }[keyof Generated.Results]
  );

export declare const OrcrError: (abstract new (...parts: never) => OrcrError) & { readonly prototype: OrcrError };
