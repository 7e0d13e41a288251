import { isatty } from "node:tty";
import { errorEnvelope } from "../../contract/envelope.js";
import { type Failure, toFailure } from "../../contract/errors.js";
import { CHANNEL_VARIABLE } from "../../contract/variables.js";
import { processEnvironment } from "../../os/environment.js";
import { orcrVersion } from "../../os/programs.js";
import { cwdDeleted } from "../../services/runtime/call.js";
import { loadVerb } from "../../verbs/catalog/index.js";
import { type Invocation, invoke } from "../../verbs/catalog/invoke.js";
import type { Relayed } from "../channel/relay.js";
import { parseArguments } from "./arguments.js";
import { Output } from "./output.js";
import { route } from "./route.js";
import { trapSignals } from "./signals.js";

const argv = process.argv.slice(2);
// Until the command line is parsed, this is only a guess, used to print a usage error.
const output = new Output(argv.includes("--json"));

async function run(): Promise<Relayed | null> {
  const destination = route(argv);
  if (destination.to === "version") return output.print(`${orcrVersion()}\n`);
  if (destination.to === "help") return output.print(await (await import("./help.js")).overview(destination.group));
  const verb = await loadVerb(destination.name);
  const parsed = parseArguments(verb, destination.args);
  if (parsed === "help") return output.print((await import("./help.js")).verbHelp(verb));
  const { stream = false, json = false, ...input } = parsed;
  output.oneLine = json === true;
  const invocation: Invocation = {
    env: processEnvironment(),
    cwd,
    signal: trapSignals(fail),
    emit: stream || input.follow ? output.startStream() : null,
    progress: output.progress,
    terminal: {
      json: json === true,
      isInteractive: () => [0, 1].every(isatty) && process.env.TERM !== "dumb",
      print: (text) => output.print(text),
      readStdin: async (source) => (await import("../../os/text.js")).readText(process.stdin, source),
      show: async (frontend, call, options) =>
        (await (frontend === "top" ? import("../top/index.js") : import("../mcp/index.js"))).show(call, options),
    },
  };
  const channel = invocation.env[CHANNEL_VARIABLE];
  if (!channel || verb.cliOnly) return invoke(verb, input, invocation);
  return (await import("../channel/relay.js")).relay(channel, { verb: verb.name, input, scopes: [] }, invocation);
}

function cwd(): string {
  try {
    return process.cwd();
  } catch {
    return cwdDeleted();
  }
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
