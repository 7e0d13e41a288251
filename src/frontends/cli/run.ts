import { isatty } from "node:tty";
import { errorEnvelope } from "../../contract/envelope.js";
import { type Failure, OrcrError, toFailure } from "../../contract/errors.js";
import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { processEnvironment } from "../../os/environment.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { orcrVersion } from "../../os/processes/programs.js";
import { cwdDeleted } from "../../services/runtime/call.js";
import { STOP_WAIT_MS } from "../../services/waits/until.js";
import { loadVerb } from "../../verbs/catalog/index.js";
import { type Invocation, invoke } from "../../verbs/catalog/invoke.js";
import type { NamedVerb } from "../../verbs/shared/verb.js";
import type { Relayed } from "../channel/relay.js";
import { dismissSpareProcess } from "../channel/request.js";
import { parseArguments } from "./arguments.js";
import { Output } from "./output.js";
import { type Asked, choosePrinter, guessFrom } from "./printer.js";
import { route } from "./route.js";

const argv = process.argv.slice(2);
const env = processEnvironment();
const output = new Output();

/** Null if the command line asks only for help or the version, which are then printed. */
async function read(): Promise<{ verb: NamedVerb; input: Record<string, unknown>; asked: Asked } | null> {
  const destination = route(argv);
  if (destination.to === "version") return output.print(`${orcrVersion()}\n`);
  if (destination.to === "help") return output.print((await import("./help.js")).overview(destination.group));
  const verb = await loadVerb(destination.name);
  const parsed = parseArguments(verb, destination.args);
  if (parsed === "help") return output.print((await import("./help.js")).verbHelp(verb));
  const { stream, json, brief, format, ...input } = parsed;
  const streams = Boolean(stream ?? input.follow);
  const asked = { json: json === true, brief: brief === true, format, streams, deltas: input.deltas === true };
  output.printer = await choosePrinter(asked, env);
  return { verb, input, asked };
}

async function run(): Promise<Relayed | null> {
  const command = await read().catch(async (thrown: unknown) => {
    output.printer = await choosePrinter(guessFrom(argv), env);
    throw thrown;
  });
  if (!command) return null;
  const { verb, input, asked } = command;
  const invocation: Invocation = {
    env,
    cwd: () => ignoreErrors(() => process.cwd()) ?? cwdDeleted(),
    signal: trapSignals(),
    emit: asked.streams ? output.startStream() : null,
    // A line of progress would erase the line that deltas are filling.
    progress: asked.deltas ? null : output.progress,
    terminal: {
      json: asked.json || asked.brief || (asked.format ?? "text") !== "text",
      isInteractive: () => [0, 1].every(isatty) && process.env.TERM !== "dumb",
      print: (text) => output.print(text),
      readStdin: async (source) => (await import("../../os/text.js")).readText(process.stdin, source),
      show: async (frontend, call, options) =>
        frontend === "top"
          ? (await import("../top/index.js")).show(call, options)
          : (await import("../mcp/index.js")).show(call, asked),
    },
  };
  const channel = env[CHANNEL_VARIABLE];
  if (verb.cliOnly) dismissSpareProcess();
  const invoked = await (!channel || verb.cliOnly
    ? invoke(verb, input, invocation)
    : (await import("../channel/relay.js")).relay(channel, { verb: verb.name, input, scopes: [] }, invocation));
  if (invoked.envelope && "prompt" in verb.input)
    await (await import("./unread-stdin.js")).warnOfUnreadStdin(input, invoked.envelope);
  return invoked;
}

/**
 * Turns SIGINT and SIGTERM into an abort, which the verb answers with its own envelope. orcr exits at once on a
 * second signal, or if the verb is still running when its turn should long have stopped.
 */
function trapSignals(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      const error = new OrcrError("interrupted", `Interrupted by ${signal}.`, {
        hint: "`orcr agent ls` shows what is still running.",
        details: { signal },
      });
      if (controller.signal.aborted) fail(error.failure);
      controller.abort(error);
      setTimeout(fail, STOP_WAIT_MS + 1000, error.failure);
    });
  }
  return controller.signal;
}

/** Exits outright: a stdin that never closes, or any other handle, must not keep a finished verb alive. */
async function finish(invoked: Relayed | null): Promise<never> {
  if (invoked?.envelope) output.report(invoked.envelope, invoked.reported);
  else invoked?.reported(true);
  await invoked?.closed;
  process.exit(output.exitCode(invoked?.envelope?.error));
}

function fail(error: Failure): never {
  output.report(errorEnvelope(error));
  process.exit(output.exitCode(error));
}

const crash = (thrown: unknown): never => fail(toFailure(thrown));
process.on("uncaughtException", crash);
run().then(finish, crash);
