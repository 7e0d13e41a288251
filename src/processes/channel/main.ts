import type { Socket } from "node:net";
import { errorOf, type Failure, OrcrError, toFailure } from "../../contract/errors.js";
import { type Caller, withinScopes } from "../../core/rights/caller.js";
import { processEnvironment } from "../../os/environment.js";
import { onLines } from "../../os/lines.js";
import { openFifo } from "../../os/streams/fifo.js";
import type { TextSource } from "../../os/text.js";
import { sleepSync } from "../../os/time.js";
import { cwdDeleted } from "../../services/runtime/call.js";
import { Runtime } from "../../services/runtime/runtime.js";
import { loadVerb, VERB_NAMES } from "../../verbs/catalog/index.js";
import { type Invoked, invoke, refused } from "../../verbs/catalog/invoke.js";
import { type FromInside, type FromOutside, insideSchema, senderOn } from "./messages.js";

// Carries out one verb for a sandboxed shell. The caller is the agent whose runner started this process, and every
// file that a flag names is read on the other side.

type Call = Extract<FromInside, { type: "call" }>;

/** How long to wait for the `call` message. */
const CALL_MS = 60_000;
/** How long to wait for the FIFOs, which the other side makes while this process starts. */
const FIFO_MS = 10_000;
const RETRY_MS = 2;

const env = processEnvironment();
const output = openOutput() ?? process.exit();
const input = openFifo(`${process.argv[2]}.up`, "read") ?? process.exit();
const send = senderOn<FromOutside>(output);
const interruption = new AbortController();
const callTimeout = setTimeout(() => process.exit(), CALL_MS);
const reads: { resolve(text: string): void; reject(error: unknown): void }[] = [];
let runtime: Runtime | undefined;
let invoked: Promise<Invoked> | undefined;
let isDone = false;

function openOutput(): Socket | null {
  for (let waitedMs = 0; waitedMs < FIFO_MS; waitedMs += RETRY_MS) {
    const fifo = openFifo(`${process.argv[2]}.down`, "write");
    if (fifo) return fifo;
    sleepSync(RETRY_MS);
  }
  return null;
}

function onMessage(message: FromInside): void {
  if (message.type === "call") invoked ??= runVerb(message).then(finish, refuse);
  else if (message.type === "text") reads.shift()?.resolve(message.text);
  else if (message.type === "unreadable") reads.shift()?.reject(errorOf(message.failure));
  else if (message.type === "abort") interrupt(message.failure);
  else if (isDone) void exit(message.received);
}

async function runVerb(call: Call): Promise<Invoked> {
  clearTimeout(callTimeout);
  const name = VERB_NAMES.find((known) => known === call.verb);
  const verb = name && (await loadVerb(name));
  if (!verb || verb.cliOnly) throw new OrcrError("usage", "That verb can't be called from a sandbox.");
  return invoke(verb, call.input, {
    env,
    cwd: () => call.cwd ?? cwdDeleted(),
    signal: interruption.signal,
    emit: call.streams ? (line) => send({ type: "line", line }) : null,
    progress: call.showsProgress ? (text) => send({ type: "progress", text }) : null,
    readFile: readInside,
    terminal: call.terminal && {
      json: call.terminal.json,
      isInteractive: () => false,
      print: (text) => send({ type: "print", text }),
      readStdin: (source) => readInside(null, source),
      show: () => Promise.reject(new Error("A sandboxed shell has no terminal.")),
    },
    runtimeFor() {
      runtime ??= new Runtime(env);
      return runtime;
    },
    adjustCaller: (caller) => withinScopes(requireKnown(caller), call.scopes),
  });
}

function readInside(path: string | null, { signal: _, ...source }: TextSource): Promise<string> {
  send({ type: "read", path, source });
  return new Promise((resolve, reject) => reads.push({ resolve, reject }));
}

/** A removed agent must not pass for the root caller. */
function requireKnown(caller: Caller): Caller {
  if (caller.agent) return caller;
  throw new OrcrError("not_permitted", "The agent whose shell this is has been removed.");
}

const refuse = (thrown: unknown): Invoked => finish(refused(toFailure(thrown)));

function finish(result: Invoked): Invoked {
  isDone = true;
  send({ type: "done", envelope: result.envelope });
  return result;
}

function interrupt({ message, hint, details }: Pick<Failure, "message" | "hint" | "details">): void {
  interruption.abort(new OrcrError("interrupted", message, { hint: hint ?? undefined, details }));
  for (const { reject } of reads.splice(0)) reject(interruption.signal.reason);
}

async function exit(received: boolean): Promise<never> {
  (await invoked)?.reported(received);
  // The other side waits for this, and an exit would take milliseconds to do it.
  output.destroy();
  process.exit();
}

/**
 * The sandboxed `orcr` has died. If its agent's turn goes on, act as a verb does on SIGKILL, and leave its work running.
 * If the agent is being stopped, act as on SIGTERM, which the sandbox doesn't send before it kills its commands.
 */
function onCallerGone(): void {
  const { turns, inputs } = runtime?.store ?? {};
  const turn = turns?.openOf(env.ORCR_ID ?? "");
  const goesOn = turn && !inputs?.allOfTurn(turn).some(({ kind }) => kind === "interrupt");
  if (goesOn && !isDone && !interruption.signal.aborted) process.exit();
  interrupt({ message: "Its caller was stopped.", hint: null, details: {} });
  void exit(false);
}

onLines(input, (line) => line === "" || onMessage(insideSchema.parse(JSON.parse(line))));
for (const fifo of [input, output]) fifo.once("close", onCallerGone);
process.on("SIGTERM", () =>
  interrupt({ message: "Interrupted by SIGTERM.", hint: null, details: { signal: "SIGTERM" } }),
);
send({ type: "ready" });
