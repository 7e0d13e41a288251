import { AsyncLocalStorage } from "node:async_hooks";
import { resolve } from "node:path";
import type { Envelope } from "../../contract/envelope.js";
import { OrcrError } from "../../contract/errors.js";
import { randomSuffix } from "../../contract/path.js";
import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { withinScopes } from "../../core/rights/caller.js";
import type { Environment } from "../../os/environment.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { AsyncQueue } from "../../os/streams/async-queue.js";
import { loadVerb } from "../../verbs/catalog/index.js";
import { interruptionBy } from "../../verbs/catalog/interruption.js";
import { type Invocation, invoke } from "../../verbs/catalog/invoke.js";
import type { VerbName } from "../../verbs/catalog/table.js";
import { parameterOf } from "../../verbs/shared/parameters.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";
import type { Relayed } from "../channel/relay.js";
import type { Stream, ZodSchema } from "./api.js";
import { SdkError } from "./error.js";
import { type Client, enrich, type Input } from "./handles.js";
import { borrowRuntime } from "./runtimes.js";
import { isZodSchema, toJsonSchema } from "./zod.js";

/** The paths of the enclosing scopes, outermost first, as they were given. */
const enclosing = new AsyncLocalStorage<string[]>();

/** What a relative ORCR_MOCK_SCRIPT is relative to, wherever the program and its clients go later. */
const FIRST_CWD = ignoreErrors(() => process.cwd()) ?? "/";

export function scope<Result>(path: string, work: () => Result): Result {
  return enclosing.run([...(enclosing.getStore() ?? []), path.replaceAll("{rand}", randomSuffix)], work);
}

interface Extras {
  emit?: Invocation["emit"];
  /** Aborts the call, as the input's signal does. */
  stop?: AbortSignal | undefined;
  /** Parses the outputs of turns that another call started. */
  schema?: ZodSchema<unknown> | undefined;
}

/** Runs a verb in this process. It gives the envelope's result, or throws its error. */
export async function callVerb(client: Client, name: VerbName, given: Input, extras: Extras): Promise<unknown> {
  const surroundings = surroundingsNow(client);
  const scopes = enclosing.getStore() ?? [];
  const verb = await loadVerb(name);
  const { signal, schema, input } = await prepareInput(verb, given).catch((thrown: unknown) => {
    throw SdkError.from(thrown);
  });
  using interruption = interruptionBy([signal, extras.stop]);
  if (interruption.signal.aborted) throw SdkError.from(interruption.signal.reason, causeIn(signal));
  using borrowed = borrowRuntime();
  const invocation: Invocation = {
    ...surroundings,
    signal: interruption.signal,
    emit: extras.emit ?? null,
    progress: null,
    terminal: null,
    runtimeFor: borrowed.runtimeFor,
    adjustCaller: (caller) => withinScopes(caller, scopes),
  };
  const channel = invocation.env[CHANNEL_VARIABLE];
  const invoked: Relayed = channel
    ? await (await import("../channel/relay.js")).relay(channel, { verb: name, input, scopes }, invocation)
    : await invoke(verb, input, invocation);
  invoked.reported(true);
  await invoked.closed;
  // Only a verb that needs a terminal has no envelope, and those are no methods.
  const envelope = invoked.envelope as Envelope;
  for (const warning of envelope.warnings) client.onWarning(warning);
  const { result, error } = await enrich(client, verb, envelope, schema ?? extras.schema);
  const stoppedOnPurpose = error?.code === "interrupted" && extras.stop?.aborted;
  if (error && !stoppedOnPurpose) throw new SdkError(error, { ...envelope, result }, causeIn(signal));
  return result;
}

/** Copies the environment and the directory before the first await, since the program may change them afterwards. */
function surroundingsNow({ env, cwd }: Client): Pick<Invocation, "env" | "cwd"> {
  const script = process.env.ORCR_MOCK_SCRIPT;
  const own = { ...process.env, ...(script && { ORCR_MOCK_SCRIPT: resolve(FIRST_CWD, script) }) };
  const variables = Object.entries({ ...own, ...env }).filter(([, value]) => value !== undefined);
  const directory = ignoreErrors(() => resolve(cwd ?? "."));
  return {
    env: Object.fromEntries(variables) as Environment,
    cwd() {
      if (directory !== undefined) return directory;
      throw new OrcrError("invalid_input", "The current directory has been deleted.", {
        hint: "Name one that exists: createOrcr({ cwd }).",
      });
    },
  };
}

/** Takes out the options that only the SDK has, converts a zod schema, and wraps a lone value where a list is expected. */
async function prepareInput(
  verb: NamedVerb,
  given: Input,
): Promise<{ input: Input; signal?: AbortSignal; schema?: ZodSchema<unknown> }> {
  const method = `orcr.${verb.name.replaceAll(" ", ".")}`;
  if (typeof given !== "object" || Array.isArray(given)) {
    throw new OrcrError("usage", `${method} takes one object.`, {
      hint: `Call it as ${method}({ ${verb.positionals?.join(", ") ?? ""} }).`,
    });
  }
  const { stream, signal, ...input } = given;
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw new OrcrError("invalid_input", `${method}: signal is not an AbortSignal.`, {
      hint: "Give controller.signal, or AbortSignal.timeout(ms).",
    });
  }
  for (const [key, value] of Object.entries(input)) {
    const repeatable = Object.hasOwn(verb.input, key) && parameterOf(verb, key).repeatable;
    if (repeatable && value !== undefined) input[key] = [value].flat();
  }
  if (stream && !verb.streams) input.stream = stream;
  const schema = isZodSchema(input.schema) ? input.schema : undefined;
  if (schema) input.schema = await toJsonSchema(schema);
  return { input, signal, schema };
}

function causeIn(signal: AbortSignal | undefined): ErrorOptions {
  return signal?.aborted ? { cause: signal.reason } : {};
}

/** Starts the call at once, and keeps its lines until they are read. */
export function streamVerb(client: Client, name: VerbName, input: Input): Stream<object, unknown> {
  const lines = new AsyncQueue<object>();
  // Leaving the loop aborts a `follow`, but no other call, since that would interrupt its turn.
  const reader = input.follow ? new AbortController() : undefined;
  const result = callVerb(client, name, input, { emit: (line) => lines.push(line), stop: reader?.signal });
  // This also handles the rejection, which a caller who only loops gets from the loop.
  const close = (): void => lines.close();
  const settled = result.then(close, close);
  return {
    result,
    async *[Symbol.asyncIterator]() {
      try {
        yield* lines;
        await result;
      } finally {
        close();
        reader?.abort();
        if (reader) await settled;
      }
    },
  };
}
