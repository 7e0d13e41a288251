import type { Agent } from "../../contract/agent.js";
import { OrcrError } from "../../contract/errors.js";
import type { Turn } from "../../contract/turn.js";
import type { VerbName } from "../../verbs/catalog/table.js";
import type { OrcrOptions, Stream, ZodSchema } from "./api.js";
import { SdkError } from "./error.js";
import { HANDLE_METHODS } from "./generated-methods.js";

export type Input = Record<string, unknown>;

/** One `orcr` object's settings, and its ways to run a verb. */
export interface Client extends Pick<OrcrOptions, "env" | "cwd"> {
  onWarning(message: string): void;
  call(name: VerbName, input: Input, schema?: ZodSchema<unknown>): Promise<unknown>;
  stream(name: VerbName, input: Input): Stream<object, unknown>;
  /** Streams or not, as its input says. */
  method(name: VerbName): (input?: Input) => unknown;
}

/**
 * Adds the agent's methods to `result`. What it adds isn't enumerable, so a result still prints, compares and
 * serialises as the CLI's does.
 */
export function makeHandle(client: Client, result: object, agent: Agent, schema?: ZodSchema<unknown>): void {
  const { id, path, ref, data_dir } = agent;
  const bind = (input: Input | string = {}): Input => ({
    ...(typeof input === "string" ? { prompt: input } : input),
    target: id,
  });
  const verbs = HANDLE_METHODS.map((word) => [word, (input?: Input) => client.method(`agent ${word}`)(bind(input))]);
  const members = {
    ...Object.fromEntries(verbs),
    id,
    path,
    ref,
    wait: async (input?: Input) => onlyTurn(path, await client.call("agent wait", bind(input), schema)),
    async *events(input?: Input) {
      for await (const line of client.stream("agent inspect", { ...bind(input), follow: true })) {
        if ("type" in line) yield line;
      }
    },
  };
  for (const [name, value] of Object.entries(members)) {
    if (!Object.hasOwn(result, name)) Object.defineProperty(result, name, { value });
  }
  Object.defineProperty(result, "dataDir", { get: () => data_dir ?? refuseDataDir(path) });
}

/** Throws, since a null would silently become part of a file's path. */
function refuseDataDir(path: string): never {
  throw SdkError.from(
    new OrcrError("unsupported", `orcr didn't start ${path}, so it has no data directory.`, {
      hint: "Test data_dir first, which is null for such an agent.",
    }),
  );
}

function onlyTurn(path: string, result: unknown): Turn {
  const [turn] = (result as { turns: Turn[] }).turns;
  if (turn) return turn;
  throw SdkError.from(
    new OrcrError("invalid_state", `${path} has had no turn to wait for.`, { hint: "Give it one with resume()." }),
  );
}
