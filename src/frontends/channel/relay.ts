import { once } from "node:events";
import { rmSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { failure, messageOf, OrcrError, toFailure } from "../../contract/errors.js";
import { ignoreErrors } from "../../os/ignore-errors.js";
import { parseExact } from "../../os/json/exact.js";
import { onLines } from "../../os/lines.js";
import { makeFifos, openFifo } from "../../os/streams/fifo.js";
import { settlesWithin } from "../../os/time.js";
import { type FromInside, type FromOutside, senderOn } from "../../processes/channel/messages.js";
import { type Invocation, type Invoked, refused } from "../../verbs/catalog/invoke.js";
import { requestProcess } from "./request.js";

/** How long to wait for the runner to listen: a turn that a person typed in a pane gets its runner late. */
const LISTENER_MS = 3000;
const RETRY_MS = 20;
const ANSWER_MS = 60_000;

interface RelayedCall {
  verb: string;
  input: unknown;
  scopes: string[];
}

export interface Relayed extends Invoked {
  /** After `reported`, resolves once the other side has stored that, so that the next call doesn't get the result again. */
  closed?: Promise<unknown>;
}

const CUT_OFF = failure("agent_lost", "The process that carried out this call outside the sandbox was stopped.", {
  hint: "`orcr agent ls` shows what it started.",
});

/** The shell's variables don't reach the other side, which would start the real providers. */
const NO_SCRIPT = failure("not_permitted", "ORCR_MOCK_SCRIPT can't be set in a sandbox. Nothing was started.", {
  hint: "A script's commands would run outside the sandbox. Try the pipeline from a shell that has none.",
});

/** The sandboxed side of `invoke`: has the verb run outside, while its files and its output stay here. Never throws. */
export function relay(folder: string, call: RelayedCall, invocation: Invocation): Promise<Relayed> {
  if (invocation.env.ORCR_MOCK_SCRIPT) return Promise.resolve(refused(NO_SCRIPT));
  return connect(folder, invocation.signal)
    .then(({ input, output }) => exchange(input, output, call, invocation))
    .catch((thrown: unknown) => refused(toFailure(thrown)));
}

function exchange(input: Socket, output: Socket, call: RelayedCall, invocation: Invocation): Promise<Relayed> {
  const { signal, emit, progress, terminal } = invocation;
  const send = senderOn<FromInside>(output);
  const outputs = {
    streams: emit !== null,
    showsProgress: progress !== null,
    terminal: terminal && { json: terminal.json },
  };
  send({ type: "call", ...call, ...outputs, cwd: ignoreErrors(invocation.cwd) ?? null });
  signal.addEventListener("abort", () => send({ type: "abort", failure: toFailure(signal.reason) }));

  const read = async ({ path, source }: Extract<FromOutside, { type: "read" }>): Promise<FromInside> => {
    const { readText, readTextFile } = await import("../../os/text.js");
    const text =
      path === null ? readText(process.stdin, { ...source, signal }) : readTextFile(path, { ...source, signal });
    return text.then(
      (text) => ({ type: "text", text }),
      (thrown: unknown) => ({ type: "unreadable", failure: toFailure(thrown) }),
    );
  };
  const reported = (received: boolean): void => send({ type: "reported", received });
  const closed = Promise.race([input, output].map((fifo) => new Promise((resolve) => fifo.once("close", resolve))));
  return new Promise((resolve) => {
    onLines(input, (line) => {
      const message = line === "" ? null : (parseExact(line) as FromOutside);
      if (message?.type === "read") void read(message).then(send);
      else if (message?.type === "line") emit?.(message.line);
      else if (message?.type === "progress") progress?.(message.text);
      else if (message?.type === "print") terminal?.print(message.text);
      else if (message?.type === "done") resolve({ envelope: message.envelope, reported, closed });
    });
    input.resume();
    void closed.then(() => {
      for (const fifo of [input, output]) fifo.destroy();
      resolve(refused(CUT_OFF));
    });
  });
}

/** Asks the runner to start a process outside the sandbox, and returns the FIFOs from and to it. */
async function connect(folder: string, signal: AbortSignal): Promise<{ input: Socket; output: Socket }> {
  const id = await request(folder);
  const [up, down] = [join(folder, `${id}.up`), join(folder, `${id}.down`)];
  let input: Socket | null = null;
  try {
    makeFifos(up, down);
    input = openFifo(down, "read");
    if (input) await settlesWithin(once(input, "readable", { signal }), ANSWER_MS);
    const output = signal.aborted ? null : openFifo(up, "write");
    if (input && output) return { input, output };
    throw new Error("nothing answered");
  } catch (thrown) {
    input?.destroy();
    signal.throwIfAborted();
    throw unreachable(messageOf(thrown));
  } finally {
    for (const path of [up, down]) rmSync(path, { force: true });
  }
}

async function request(folder: string): Promise<string> {
  for (let waitedMs = 0; waitedMs < LISTENER_MS; waitedMs += RETRY_MS) {
    const id = requestProcess(folder);
    if (id !== null) return id;
    await sleep(RETRY_MS);
  }
  throw unreachable("nothing is listening");
}

function unreachable(reason: string): OrcrError {
  return new OrcrError("invalid_state", `orcr can't reach out of this sandbox: ${reason}. Nothing was changed.`, {
    hint: "It works only during a turn of the agent whose shell this is.",
  });
}
