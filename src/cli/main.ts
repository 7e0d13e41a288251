import { type Envelope, errorEnvelope } from "../contract/envelope.js";
import { OrcrError, toFailure } from "../contract/errors.js";
import { processEnvironment } from "../os/environment.js";
import { orcrVersion } from "../os/programs.js";
import { loadVerb } from "../verbs/shared/catalog.js";
import { type Invoked, invoke } from "../verbs/shared/invoke.js";
import { parseArguments } from "./arguments.js";
import { Output } from "./output.js";
import { route } from "./route.js";
import { trapSignals } from "./signals.js";
import { terminalFor } from "./terminal.js";

const argv = process.argv.slice(2);
// A guess, for a command line that can't be parsed.
const output = new Output(argv.includes("--json"));

async function run(): Promise<Invoked | null> {
  const destination = route(argv);
  if (destination.to === "version") return output.print(`${orcrVersion()}\n`);
  if (destination.to === "help") return output.print(await (await import("./help.js")).overview(destination.group));
  const verb = await loadVerb(destination.name);
  const parsed = parseArguments(verb, destination.args);
  if (parsed === "help") return output.print((await import("./help.js")).verbHelp(verb));
  const { stream = false, json = false, ...input } = parsed;
  output.oneLine = json === true;
  return invoke(verb, input, {
    env: processEnvironment(),
    cwd,
    signal: trapSignals((error) => finish(errorEnvelope(error))),
    emit: stream || input.follow ? output.startStream() : null,
    progress: output.progress,
    terminal: terminalFor(output, json === true),
  });
}

function cwd(): string {
  try {
    return process.cwd();
  } catch {
    throw new OrcrError("invalid_input", "The current directory has been deleted.", { hint: "cd to one that exists." });
  }
}

/** Exits outright: a stdin that never closes, or any other handle, must not keep a finished verb alive. */
function finish(envelope: Envelope | null, reported?: Invoked["reported"]): never {
  if (envelope) output.report(envelope, reported);
  process.exit(output.exitCode(envelope?.error));
}

const crash = (thrown: unknown): never => finish(errorEnvelope(toFailure(thrown)));
process.on("uncaughtException", crash);
run().then((invoked) => finish(invoked?.envelope ?? null, invoked?.reported), crash);
